// Prints, as JSON, every subtarget feature that LLVM turns on for each R600 and AMDGCN processor.
// No LLVM program lists them, so this asks the library. From the top of the repository:
//
//   mkdir -p target && g++ tools/subtarget-features.cpp $(llvm-config-22 --cxxflags --ldflags --libs) -o target/subtarget-features && target/subtarget-features > data/generated/subtarget-features.json
//
// A wave-size feature here is the processor's default, not the only size that it can run.

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/TargetParser/TargetParser.h>

#include <memory>

using namespace llvm;

// The name that a processor or one of its aliases goes by; empty for placeholders like "generic".
static StringRef canonicalName(const Triple &triple, StringRef name) {
  return triple.isAMDGCN() ? AMDGPU::getArchNameAMDGCN(AMDGPU::parseArchAMDGCN(name))
                           : AMDGPU::getArchNameR600(AMDGPU::parseArchR600(name));
}

int main() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();

  outs() << "{\n  \"read_from\": \"MCSubtargetInfo of LLVM " LLVM_VERSION_STRING "\",\n  \"gpus\": {\n";
  ListSeparator nextGpu(",\n");
  for (const Triple &triple : {Triple("r600"), Triple("amdgcn-amd-amdhsa")}) {
    std::string error;
    const Target *target = TargetRegistry::lookupTarget(triple, error);
    if (!target) {
      errs() << error << "\n";
      return 1;
    }
    auto subtarget = [&](StringRef cpu) {
      return std::unique_ptr<MCSubtargetInfo>(target->createMCSubtargetInfo(triple, cpu, ""));
    };
    auto any = subtarget("");
    for (const SubtargetSubTypeKV &processor : any->getAllProcessorDescriptions()) {
      StringRef name = processor.Key;
      if (canonicalName(triple, name) != name)
        continue;
      outs() << nextGpu << "    \"" << name << "\": [";
      ListSeparator nextFeature;
      for (const SubtargetFeatureKV &feature : subtarget(name)->getEnabledProcessorFeatures())
        outs() << nextFeature << '"' << feature.Key << '"';
      outs() << "]";
    }
  }
  outs() << "\n  }\n}\n";
}
