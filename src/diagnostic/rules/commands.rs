//! Mistakes in how the words of a command are put together.

use super::terms::Reaction;
use crate::catalog::{Compiler, Set};
use crate::diagnostic::declare::{rules, say};
use crate::diagnostic::rule::Severity::Warning;

rules! {
    /// An LLVM option and its `-mllvm` do not pair up. clang hands LLVM exactly the one word after
    /// each `-mllvm`, so every back-end option needs its own, and a driver flag must have none.
    #[rule("unpaired-mllvm", Error)]
    #[example("check --compiler llvm-22 -- hipcc -amdgpu-early-ifcvt")]
    enum UnpairedMllvm<'a> {
        Lost { word: &'a str, is_behind_xarch: bool } =>
            say!("{word} has lost its -mllvm, so clang rejects it or takes it for another flag")
                .fix(format!("write -mllvm{}{word}", if is_behind_xarch { '=' } else { ' ' })),
        BeforeDriverFlag { name: &'a str } =>
            say!("{name} is a clang driver flag, which LLVM rejects").fix("remove the -mllvm before it"),
        BeforeSeveral =>
            say!("-mllvm takes one option, so LLVM reads all of this as one").fix("put -mllvm before each option"),
        BeforeNothing => say!("-mllvm has no option after it").fix("add the option, or remove -mllvm"),
    }

    /// A flag and its value are one word where the compiler needs two, or two where it needs one.
    #[rule("word-splitting", Error)]
    #[example("check --compiler llvm-22 -- hipcc --offload-arch gfx942")]
    enum WordSplitting<'a> {
        TwoInOne { text: &'a str, first: &'a str, second: &'a str } =>
            say!("the compiler gets `{text}` as one argument, and rejects it")
                .fix(format!("pass {first} and {second} as two arguments")),
        JoinedMllvm { word: &'a str, compiler: &'a Compiler } =>
            say!("{compiler} does not pass on -mllvm=OPTION as one word")
                .fix(format!("write -mllvm {word}, which goes to every GPU")),
        BehindXarch { xarch: &'a str } =>
            say!("-Xarch_ carries one word, so -mllvm cannot be followed by its option")
                .fix(format!("write {xarch} -mllvm=OPTION")),
        NoEquals { flag: &'a str } =>
            say!("clang rejects {flag} with no `=` after it").fix(format!("write {flag}=GPU, as one word")),
    }

    /// The script's shell does not pass the flag on as it was meant. A semicolon ends a command in sh and PowerShell.
    /// PowerShell also splits a flag with one dash at a dot, refuses one with a comma, and leaves
    /// a variable in one as it is. Quotes around the flag prevent all of these.
    #[rule("split-by-shell", Error)]
    #[example("check --compiler llvm-22 build.sh", given = "a script with `cmake -DGPU_TARGETS=gfx90a;gfx942`")]
    enum SplitByShell<'a> {
        AtSemicolon { lost: &'a str } =>
            say!("the shell ends the command at this semicolon, so {lost} is not in the list").fix("put quotes around the list"),
        NotExpanded { word: &'a str } =>
            say!("PowerShell does not expand a variable in a flag with one dash").fix(format!("write \"{word}\"")),
        AtDot { before: &'a str, after: &'a str } =>
            say!("PowerShell passes this as two arguments, {before} and {after}").fix(format!("write '{before}{after}'")),
        AtComma { word: &'a str } =>
            say!("PowerShell stops with a parse error at the comma in {word}").fix(format!("write '{word}'")),
    }

    /// clang-cl, or icx on Windows, ignores the flag. They take MSVC's arguments, and many of
    /// clang's only after `/clang:`.
    #[rule("ignored-by-cl", Warning)]
    #[example("check --compiler llvm-22 -- clang-cl -xhip --offload-arch=gfx1100 -mcumode")]
    enum IgnoredByCl<'a> {
        Flag { word: &'a str } => say!("clang-cl ignores {word}").fix(format!("write /clang:{word}")),
        Spelling { word: &'a str, instead: &'a str } =>
            say!("on Windows, icx ignores {word}").fix(format!("write {instead}")),
        AfterLink { word: &'a str } =>
            say!("after /link, {word} goes to the linker and not to the compiler").fix("move it before /link"),
        Carrier { word: &'a str } =>
            say!("this driver ignores {word}, and reads the next word as an argument of the whole command")
                .fix("put /clang: before each of the two"),
    }

    /// CMake changes a pair such as `-mllvm -option` on its way to the compiler. It keeps a quoted
    /// pair as one argument, and drops the second `-mllvm` of a list as a repeat. `SHELL:` before
    /// each pair prevents both.
    #[rule("cmake-option-pair", Error)]
    #[example(r#"check --compiler llvm-22 -- 'add_compile_options("-mllvm -amdgpu-early-ifcvt")'"#)]
    enum CmakeOptionPair<'a> {
        Quoted { text: &'a str } =>
            say!("CMake passes \"{text}\" to the compiler as one argument").fix(format!("write \"SHELL:{text}\"")),
        Repeated { flag: &'a str } =>
            say!("CMake de-duplicates options, so this {flag} is dropped")
                .fix(format!("write each pair as \"SHELL:{flag} OPTION\"")),
        QuotedForSource { text: &'a str, words: &'a [&'a str] } =>
            say!("CMake passes \"{text}\" to the compiler as one argument").fix(format!("write \"{}\"", words.join(";"))),
        NoShell { place: &'a str } =>
            say!("SHELL: has no meaning in {place}, so the compiler gets it as it stands")
                .fix("leave it out; in COMPILE_OPTIONS, put semicolons between the words"),
        ListInString { variable: &'a str } =>
            say!("{variable} is one string, so these words reach the shell with semicolons between them")
                .fix("put them all in one pair of quotes"),
    }

    /// A word has a dash, quote or space that only looks like the plain one. Web pages and word
    /// processors put these in, and no compiler takes them.
    #[rule("pasted-punctuation", Error)]
    #[example("check --compiler llvm-22 -- hipcc –offload-arch=gfx942")]
    enum PastedPunctuation<'a> {
        In { text: &'a str, mended: &'a str } =>
            say!("`{text}` has a typographic dash, quote or space, as pasted from a web page")
                .fix(format!("write {mended}")),
    }

    /// A flag for a GPU compiler is given to a compiler that has none, such as gcc.
    #[rule("host-compiler", Error)]
    #[example("check --compiler llvm-22 -- g++ --offload-arch=gfx942 -c k.cpp")]
    enum HostCompiler<'a> {
        /// `takers` are the programs that the flag is for.
        Given { program: &'a str, word: &'a str, takers: &'a [&'a str] } =>
            say!("{program} rejects {word}, which is for a GPU compiler")
                .fix(format!("compile this file with {}", takers.join(" or "))),
    }

    /// A command for an AMD GPU has a flag or target of nvcc's.
    #[rule("for-nvidia", Error)]
    #[example("check --compiler llvm-22 -- hipcc --offload-arch=gfx942 --use_fast_math")]
    enum ForNvidia<'a> {
        Flag { name: &'a str, instead: &'a str } => say!("{name} is a flag of nvcc, which clang rejects").fix(instead),
        Target { text: &'a str } => say!("{text} is NVIDIA's, and HIP's compiler rejects it").fix("remove it"),
    }

    /// One of IGC's keys is written so that IGC ignores it. `-igc_opts` takes one list in single
    /// quotes, with commas between the keys and spaces between the options of `VISAOptions`. In the
    /// environment, a key's name starts with `IGC_`.
    #[rule("key-syntax", Warning)]
    #[example("check --compiler igc-2.40 -- ocloc compile -device pvc -options '-igc_opts ShaderDumpEnable=1'")]
    enum KeySyntax<'a> {
        Unquoted { list: &'a str, is_for_icpx: bool } =>
            say!("IGC ignores an -igc_opts list that is not in single quotes").fix(if is_for_icpx {
                format!("write -igc_opts \"'{list}'\", since icpx removes one level of quotes")
            } else {
                format!("write -igc_opts '{list}'")
            }),
        OptionAfterComma { item: &'a str } =>
            say!("IGC ignores {item}: in -igc_opts a comma starts the next key")
                .fix(format!("write 'VISAOptions=... {item}', with spaces between the options")),
        KeyInValue { key: &'a str, text: &'a str } =>
            say!("IGC reads `{text}` as the value of {key}, and so ignores the key in it")
                .fix("separate keys with commas"),
        EqualsInVisaOptions =>
            say!("recent IGC ignores a VISAOptions that holds `=`")
                .fix("put a space before a value, and a comma before the next key"),
        NoPrefix { key: &'a str } =>
            say!("IGC ignores a variable named {key}").fix(format!("write IGC_{key}")),
    }

    /// An option of IGC's is outside the string that it belongs in. API options go in `-options`,
    /// internal ones in `-internal_options`, and the finalizer's in `VISAOptions`. icpx needs
    /// `-Xsycl-target-backend` around all of those.
    #[rule("misplaced-option", Error)]
    #[example("check --compiler igc-2.40 -- ocloc compile -device pvc -cl-intel-256-GRF-per-thread")]
    enum MisplacedOption<'a> {
        /// `api` is what one `-options` would have to hold.
        InOclocArguments { word: &'a str, set: Set, api: &'a str } =>
            say!("ocloc rejects {word} as an argument of its own").fix(format!("write {}", inside(word, set, api))),
        InIcpxArguments { word: &'a str, set: Set, api: &'a str } =>
            say!("{word} is for IGC, and does not reach it from here")
                .fix(format!("pass {} through -Xsycl-target-backend, when linking", inside(word, set, api)))
                .severity(Warning),
        /// `set` is the option's own.
        InOtherString { word: &'a str, set: Set, reaction: Reaction, compiler: &'a Compiler } => {
            let (kind, place) = match set {
                Set::IgcApi => ("an API option", "-options"),
                _ => ("an internal option", "-internal_options or IGC_ExtraOCLInternalOptions"),
            };
            say!("{word} is {kind}, and {compiler} {reaction} it here")
                .fix(format!("move it to {place}"))
                .severity(reaction.severity())
        },
        InternalForOpenclC { word: &'a str, compiler: &'a Compiler } =>
            say!("for OpenCL C, {compiler} rejects {word}").fix("move it to -internal_options"),
    }

    /// A command of icpx names its targets, but lacks something that they need.
    #[rule("incomplete-offload", Error)]
    #[example("check --compiler igc-2.40 -- icpx -fsycl -fsycl-targets=spir64_gen k.cpp")]
    enum IncompleteOffload {
        Device =>
            say!("spir64_gen names no GPU, so ocloc gets no -device and fails")
                .fix("add -Xs \"-device NAME\", with the quotes"),
        Sycl => say!("icpx rejects -fsycl-targets without -fsycl").fix("add -fsycl"),
        Openmp => say!("icpx offloads to Intel GPUs only with its own OpenMP").fix("add -fiopenmp"),
        NewDriver =>
            say!("icpx takes --offload-arch for SYCL only with --offload-new-driver")
                .fix("name the GPU in -fsycl-targets, as in intel_gpu_pvc"),
    }

    /// The string after `-Xs` or `-Xsycl-target-backend` does not fit the targets that get it. With
    /// several targets it must say which one it is for, and only `spir64_gen` takes a `-device`.
    #[rule("misaddressed-string", Error)]
    #[example("check --compiler igc-2.40 -- icpx -fsycl -fsycl-targets=intel_gpu_pvc -Xs '-device pvc'")]
    enum MisaddressedString<'a> {
        Ambiguous { flag: &'a str, first: &'a str } =>
            say!("icpx cannot tell which of several targets {flag} is for").fix(format!("write {flag}={first}")),
        DeviceOfNamedTarget { target: &'a str } =>
            say!("icpx rejects -device and -device_options for {target}, which is one GPU already")
                .fix("leave the device out, and give its options with -options"),
        /// `ahead` is a target of the command that ocloc compiles.
        ToRuntime { flag: &'a str, ahead: Option<&'a str> } =>
            say!("{flag} gives ocloc's arguments to the runtime, which compiles spir64 just in time and takes neither -device nor -options")
                .fix(match ahead {
                    Some(target) => format!("write -Xsycl-target-backend={target}"),
                    None => "build for the target spir64_gen, or give IGC's options without -options".into(),
                })
                .severity(Warning),
    }

    /// A key's value, or the list of the finalizer's options, is longer than IGC can hold.
    #[rule("too-long", Error)]
    #[example(r#"check --compiler igc-2.40 -- "IGC_DumpToCustomDir=$(printf %01024d 0)""#)]
    enum TooLong<'a> {
        Key { key: &'a str, bytes: usize, most: usize } =>
            say!("{key} is {bytes} bytes, and IGC cuts it at {most}").fix("remove some of what it holds"),
        FinalizerOptions { count: usize, most: usize } =>
            say!("the finalizer's options are {count} words, and a build with assertions takes {most}")
                .fix("remove some")
                .severity(Warning),
    }
}

/// `word` as an argument of ocloc's, in the string for its `set`.
fn inside(word: &str, set: Set, api: &str) -> String {
    match set {
        Set::Visa => format!("-options \"-igc_opts 'VISAOptions={word}'\""),
        Set::IgcInternal => format!("-internal_options {word}"),
        _ => format!("-options {api}"),
    }
}
