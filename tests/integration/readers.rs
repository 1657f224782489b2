//! `gpuflags compilers add`, on made-up definition files and source trees.

use serde_json::{Value, json};
use support::{User, column};

const AMD_OPTIONS: &str = r#"// Made up.
include "llvm/Option/Made-up.td"
// Widgets.cpp
def : BoolField<"amdgpu-widgets", "true", "Make widgets">;
def : AliasOf<"amdgpu-no-widgets", "amdgpu-widgets=false">;
def : ValueField<"amdgpu-widget-count", "unsigned", "12", "How many">;
def : EnumField<"amdgpu-widget-shape", "Shape", "Flat", "round,flat", ["Round", "Flat"], "Which">;
"#;
const AMD_TARGETS: &str = r#"// Made up.
AMDGCN_GPU("gfx9901", GK_GFX9901, Triple::Sub9901, (99, 0, 1), FEATURE_WAVE32 | FEATURE_WGP)
AMDGCN_GPU_ALIAS("kumquat", GK_GFX9901)
"#;
const CL_OPTS: &str = r#"// static cl::opt<bool> Old("amdgpu-commented-out");
static cl::opt<unsigned> Depth("amdgpu-gadget-depth", cl::desc("How " "deep"), cl::init(0x10));
static cl::opt<Mode> M("amdgpu-gadget-mode", cl::init(Mode::Slow),
    cl::values(clEnumValN(Mode::Quick, "quick", "A"), clEnumValN(Mode::Slow, "slow", "B")));
"#;
const VISA: &str = r#"//=== Made up ===
DEF_VISA_OPTION(vISA_Polish, ET_BOOL, "-nopolish", UNUSED, true)
DEF_VISA_OPTION(vISA_Coats, ET_INT32, "-coats", "How many", 3)
DEF_VISA_OPTION(vISA_Secret, ET_BOOL, NULLSTR, UNUSED, false)
"#;
const KEYS: &str = r#"DECLARE_IGC_GROUP("Made up")
DECLARE_IGC_REGKEY(DWORD, SprocketCount, 4, "How many", true)
DECLARE_IGC_REGKEY(bool, DebugSprockets, false, "Not in release builds", false)
"#;
const IGC_API: &str = r#"def IGCApiOption : OptionFlag;
multiclass Both<string name> {
  def "" : Flag<["-"], "cl-" # name>;
  def _ze : Flag<["-"], "ze-" # name>, Alias<!cast<Option>(NAME)>;
}
let Flags = [IGCApiOption] in {
  defm sparkle : Both<"sparkle">;
  def gloss : Separate<["-"], "ze-gloss">, HelpText<"How much">;
  def matt : Flag<["-"], "ze-matt">, Alias<gloss>, AliasArgs<["0"]>;
}
"#;

/// A user who has added `place` as `mine`.
struct Adder(User);

impl Adder {
    fn new(files: &[(&str, &str)], place: &str) -> Self {
        let user = User::new();
        files
            .iter()
            .for_each(|(name, text)| _ = user.write(name, text));
        assert_eq!(
            user.run(&format!("compilers add {place} --name mine --json"))
                .json()["problems"],
            json!([])
        );
        Self(user)
    }

    fn file(name: &str, text: &str) -> Self {
        Self::new(&[(name, text)], name)
    }

    /// The options that the catalog lacks, as `[id, type, default, aliases]`.
    fn new_options(&self) -> Value {
        let options = self.0.run("list --json --compiler mine").json();
        let new = options
            .as_array()
            .unwrap()
            .iter()
            .filter(|option| option["releases"] == json!([]));
        new.map(|option| {
            json!([
                option["id"],
                option["type"],
                option["default"],
                option["aliases"]
            ])
        })
        .collect()
    }

    fn export(&self, arguments: &str) -> support::Output {
        self.0
            .run(&format!("export --compiler mine --flags-only {arguments}"))
    }
}

#[test]
fn each_kind_of_file_is_read_with_any_line_ends() {
    for (name, text, options) in [
        (
            "AMDGPUOptions.td",
            AMD_OPTIONS,
            json!([
                ["amdgpu/amdgpu-widget-count", "integer", 12, []],
                ["amdgpu/amdgpu-widget-shape", "enum", "flat", []],
                [
                    "amdgpu/amdgpu-widgets",
                    "switch",
                    true,
                    ["amdgpu-no-widgets"]
                ],
            ]),
        ),
        (
            "Gadgets.cpp",
            CL_OPTS,
            json!([
                ["amdgpu/amdgpu-gadget-depth", "integer", 16, []],
                ["amdgpu/amdgpu-gadget-mode", "enum", "slow", []],
            ]),
        ),
        (
            "VISAOptionsDefs.h",
            VISA,
            json!([
                ["visa/coats", "integer", 3, []],
                ["visa/nopolish", "flag", false, []]
            ]),
        ),
        (
            "igc_flags.h",
            KEYS,
            json!([["igc-keys/SprocketCount", "integer", 4, []]]),
        ),
        (
            "ApiOptions.td",
            IGC_API,
            json!([
                [
                    "igc-api/sparkle",
                    "flag",
                    false,
                    ["cl-sparkle", "ze-sparkle"]
                ],
                ["igc-api/ze-gloss", "string", null, ["ze-matt"]],
            ]),
        ),
    ] {
        for text in [
            text.to_owned(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
        ] {
            assert_eq!(Adder::file(name, &text).new_options(), options, "{name}");
        }
    }
}

#[test]
fn an_unreadable_entry_is_reported_with_its_line_and_the_rest_is_kept() {
    for (name, text, broken) in [
        (
            "AMDGPUOptions.td",
            AMD_OPTIONS,
            r#"def : ValueField<"amdgpu-odd", "Odd", "1", "">;"#,
        ),
        (
            "AMDGPUTargetParser.def",
            AMD_TARGETS,
            r#"AMDGCN_GPU("gfx9902")"#,
        ),
        (
            "Gadgets.cpp",
            CL_OPTS,
            r#"static cl::opt<Odd> X("amdgpu-odd");"#,
        ),
        (
            "VISAOptionsDefs.h",
            VISA,
            r#"DEF_VISA_OPTION(vISA_Odd, ET_ODD, "-odd", UNUSED, 0)"#,
        ),
        (
            "igc_flags.h",
            KEYS,
            r#"DECLARE_IGC_REGKEY(odd, Odd, 0, "", true)"#,
        ),
        (
            "ApiOptions.td",
            IGC_API,
            r#"let Flags = [IGCApiOption] in { def odd : Odd<["-"], "odd">; }"#,
        ),
    ] {
        let user = User::new();
        user.write(name, format!("{text}{broken}\n"));
        let place = format!("{name}:{}: ", text.lines().count() + 1);
        user.run(&format!("compilers add {name} --name mine"))
            .says(&["warning", &place])
            .ok();
        assert_eq!(
            Adder(user).new_options(),
            Adder::file(name, text).new_options()
        );
    }
}

#[test]
fn an_llvm_tree_gives_its_options_and_gpus_until_it_changes() {
    let source = "llvm-project/llvm/lib/Target/AMDGPU/Utils/Gadgets.cpp";
    let adder = Adder::new(
        &[
            (
                "llvm-project/llvm/lib/Target/AMDGPU/AMDGPUOptions.td",
                AMD_OPTIONS,
            ),
            (
                "llvm-project/llvm/include/llvm/TargetParser/AMDGPUTargetParser.def",
                AMD_TARGETS,
            ),
            (source, CL_OPTS),
        ],
        "llvm-project",
    );
    assert_eq!(
        adder
            .export("--gpu kumquat --format llc amdgpu-no-widgets amdgpu-gadget-mode=quick")
            .ok(),
        "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx9901 -amdgpu-gadget-mode=quick -amdgpu-widgets=false"
    );
    let gpus = adder.0.run("gpus --json --compiler mine").json();
    assert_eq!(
        (column(&gpus, "name"), column(&gpus, "version")),
        (vec!["gfx9901"], vec!["99.0.1"])
    );
    adder
        .export("--gpu gfx9901 amdgpu-early-ifcvt")
        .refused(&["mine does not have"]);
    adder
        .0
        .write(source, r#"cl::opt<bool> E("amdgpu-early-ifcvt");"#);
    adder.export("--gpu gfx9901 amdgpu-early-ifcvt").ok();
}

#[test]
fn an_igc_tree_exports_what_its_front_end_admits() {
    let adder = Adder::new(
        &[
            ("igc/visa/include/VISAOptionsDefs.h", VISA),
            ("igc/IGC/common/igc_flags.h", KEYS),
            ("igc/IGC/Options/include/igc/Options/ApiOptions.td", IGC_API),
            (
                "igc/IGC/OCLFE/igd_fcl_mcl/source/clang_tb.cpp",
                r#"ok = strcmp(pParam, "-ze-sparkle") == 0;"#,
            ),
        ],
        "igc",
    );
    assert_eq!(
        adder
            .export("--gpu pvc --format opencl cl-sparkle coats=2 SprocketCount=9")
            .ok(),
        "-ze-sparkle -igc_opts 'VISAOptions=-coats 2,SprocketCount=9'"
    );
    adder
        .export("--gpu pvc ze-matt")
        .says(&["SPIR-V input only"])
        .ok();
}

#[test]
fn a_compiler_is_listed_until_it_is_removed() {
    let Adder(user) = Adder::file("igc_flags.h", KEYS);
    let is_listed = || column(&user.run("compilers --json").json(), "name").contains(&"mine");
    assert!(is_listed());
    user.run("compilers remove mine").ok();
    assert!(!is_listed());
    user.run("compilers remove mine")
        .refused(&["no compiler was added"]);
    user.run("compilers add igc_flags.h --name llvm-22")
        .refused(&["shipped release"]);
}

#[cfg(unix)]
#[test]
fn what_is_no_compiler_is_refused() {
    let user = User::new();
    user.install("other", "echo hello");
    user.install("llc", "echo 'LLVM version 22.1.0'");
    user.write("notes/notes.txt", "hello");
    for (place, reason) in [
        ("other", "no llc, clang, hipcc, ocloc or icpx"),
        ("llc", "without the AMDGPU back end"),
        ("notes", "no compiler, source tree or definition file"),
        (
            "notes/notes.txt",
            "no compiler, source tree or definition file",
        ),
        ("missing", "no release, program or file"),
    ] {
        user.run(&format!("compilers add {place}"))
            .refused(&[reason]);
    }
}
