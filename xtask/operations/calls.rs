//! Makes a valid call of every builtin, from the signature that clang gives it.

use std::fmt;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use regex::Regex;

use super::clang::Clang;

pub const PREFIX: &str = "__builtin_amdgcn_";
pub const NEEDS: &str = "needs target feature ";

/// Without it, old releases cannot pass an `__fp16` in C.
pub const NATIVE_HALF: [&str; 2] = ["-Xclang", "-fnative-half-type"];

/// Every release knows it, and a builtin's signature is the same on every GPU.
const ANY_GPU: &str = "gfx900";

/// Many integer arguments must be constants, of which only some are valid.
const CONSTANTS: [u32; 6] = [0, 1, 2, 4, 5, 15];

pub struct Call {
    /// Without `PREFIX`.
    pub name: String,
    /// Such as `vec<float, 4> (float, local int *)`.
    pub signature: String,
    /// A C statement that reads its operands through `void *p`.
    pub statement: String,
}

struct Signature {
    name: String,
    result: Type,
    parameters: Vec<Type>,
}

#[derive(Default)]
struct Type {
    qualifier: String,
    element: String,
    lanes: Option<u32>,
    is_pointer: bool,
    /// Of what the pointer points to.
    address_space: Option<u32>,
}

/// In the order of their names.
pub fn all(clang: &Clang) -> Result<Vec<Call>> {
    let (mut calls, mut untried) = (Vec::new(), signatures(clang)?);
    for constant in CONSTANTS {
        let tried = untried.iter().map(|s| s.call(constant)).collect_vec();
        let output = clang.run(ANY_GPU, "c", &one_function(&tried), &["-fsyntax-only"])?;
        let errors = output.errors();
        let is_invalid = |line| errors.get(&line).is_some_and(|e| !e.contains(NEEDS));
        for (line, (call, signature)) in tried.into_iter().zip(untried.split_off(0)).enumerate() {
            if is_invalid(line) {
                untried.push(signature);
            } else {
                calls.push(call);
            }
        }
        if untried.is_empty() {
            calls.sort_by(|a, b| a.name.cmp(&b.name));
            return Ok(calls);
        }
    }
    let names = untried.iter().map(|signature| &signature.name).join(", ");
    bail!("{} takes none of our calls of {names}", clang.version)
}

/// Call N is on line N. Clang generates no function after one with an error, so they share one.
/// The conditions keep a builtin that never returns from hiding the rest.
pub fn one_function<'a>(calls: impl IntoIterator<Item = &'a Call>) -> String {
    let mut lines = calls
        .into_iter()
        .map(|call| format!("if (*(int *)p) {{ {} }}", call.statement));
    format!("void f(void *p) {{ {}\n}}", lines.join("\n"))
}

/// Call N is on line N, in a function named after its builtin and `call_`.
pub fn function_each(calls: &[&Call]) -> String {
    const GLOBAL: &str = "__attribute__((address_space(1))) void";
    let function = |call: &&Call| {
        format!(
            "void call_{}({GLOBAL} *g) {{ void *p = (void *)g; {} }}",
            call.name, call.statement
        )
    };
    calls.iter().map(function).join("\n")
}

/// Naming a builtin is an error, but declares it, and the syntax tree shows the declaration.
fn signatures(clang: &Clang) -> Result<Vec<Signature>> {
    let names = clang.library_strings("libclang-cpp.so", &format!(r"{PREFIX}\w+"))?;
    let source = format!("void f() {{ {}; }}", names.iter().join(";\n"));
    let dump = ["-fsyntax-only", "-Xclang", "-ast-dump"];
    let tree = clang.run(ANY_GPU, "c", &source, &dump)?.stdout;
    let declared = tree.lines().filter_map(|line| {
        let (_, declaration) = line.split_once(&format!("implicit used {PREFIX}"))?;
        let (name, rest) = declaration.split_once(" '")?;
        Some(Signature::parse(name, rest.split('\'').next()?))
    });
    let signatures: Vec<_> = declared.try_collect()?;
    ensure!(signatures.len() == names.len(), "some were not declared");
    Ok(signatures)
}

impl Signature {
    fn parse(name: &str, function_type: &str) -> Result<Self> {
        static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
            let arguments = r"(?:\((\d+)(?: \* sizeof\([^)]*\))?\))?";
            Regex::new(&format!(r"__attribute__\(\(([a-z_]+){arguments}\)\)")).unwrap()
        });
        // With the attributes as single words, the only parentheses left are the parameters'.
        let text = ATTRIBUTE.replace_all(function_type, " $1=$2 ");
        let (before, parameters, after) = text
            .split(['(', ')'])
            .collect_tuple()
            .with_context(|| format!("cannot read {function_type}"))?;
        let parameters = parameters.split(',').map(Type::parse);
        Ok(Self {
            name: name.to_owned(),
            result: Type::parse(&format!("{before} {after}")),
            parameters: parameters.filter(|one| !one.is_void()).collect(),
        })
    }

    fn call(&self, constant: u32) -> Call {
        let required = self.parameters.iter().filter(|one| one.element != "...");
        let arguments = match self.name.as_str() {
            "processor_is" => format!("\"{ANY_GPU}\""),
            // Predicate 0 is "never", which some releases cannot select.
            "fcmp" | "fcmpf" => required.map(|one| one.argument(1)).join(", "),
            // The optimiser would fold these away if their operands were constants.
            "ds_bpermute" | "wave_shuffle" => "*(int *)p, *(int *)p".into(),
            "is_invocable" => format!("{PREFIX}s_barrier"),
            _ => required.map(|one| one.argument(constant)).join(", "),
        };
        let call = format!("{PREFIX}{}({arguments})", self.name);
        // A result that is never used would be dropped before instruction selection.
        let statement = match self.result.to_string().as_str() {
            "void" => format!("{call};"),
            "__amdgpu_feature_predicate_t" => format!("if ({call}) *(int *)p = 0;"),
            _ => format!("__auto_type result = {call}; *(__typeof__(result) *)p = result;"),
        };
        Call {
            name: self.name.clone(),
            signature: format!("{} ({})", self.result, self.parameters.iter().join(", ")),
            statement,
        }
    }
}

impl Type {
    /// `text` has each attribute as a `name=number` word.
    fn parse(text: &str) -> Self {
        let mut parsed = Self {
            is_pointer: text.contains('*'),
            ..Self::default()
        };
        let mut element = Vec::new();
        for word in text.split([' ', '*']).filter(|word| !word.is_empty()) {
            match word.split_once('=') {
                Some(("ext_vector_type" | "__vector_size__", n)) => parsed.lanes = n.parse().ok(),
                Some(("address_space", n)) => parsed.address_space = n.parse().ok(),
                Some(_) => {}
                None if ["const", "volatile"].contains(&word) => {
                    parsed.qualifier = format!("{word} ")
                }
                None => element.push(word),
            }
        }
        parsed.element = element.join(" ");
        parsed
    }

    fn is_void(&self) -> bool {
        self.element == "void" && !self.is_pointer
    }

    /// An expression of this type.
    fn argument(&self, constant: u32) -> String {
        const INTEGERS: [&str; 5] = ["_Bool", "char", "short", "int", "long"];
        let is_integer = self.element.split(' ').any(|word| INTEGERS.contains(&word));
        if self.to_string() == "const char *" {
            // Such a parameter names a memory scope.
            return "\"agent\"".into();
        } else if is_integer && self.lanes.is_none() && !self.is_pointer {
            return constant.to_string();
        }
        let attribute = |name, number: Option<u32>| {
            number.map_or(String::new(), |n| format!("__attribute__(({name}({n})))"))
        };
        let vector = attribute("ext_vector_type", self.lanes);
        let space = attribute("address_space", self.address_space);
        let (element, star) = (&self.element, if self.is_pointer { "*" } else { "" });
        format!("*({{ typedef {element} T {vector}; ({space} T {star} *)p; }})")
    }
}

/// With `vec<T, N>` for a vector, and OpenCL's words for address spaces.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.qualifier)?;
        f.write_str(match self.address_space {
            Some(1) => "global ",
            Some(3) => "local ",
            Some(4) => "constant ",
            Some(5) => "private ",
            _ => "",
        })?;
        let element = self.element.replace("_Bool", "bool");
        match self.lanes {
            Some(lanes) => write!(f, "vec<{element}, {lanes}>")?,
            None => f.write_str(&element)?,
        }
        f.write_str(if self.is_pointer { " *" } else { "" })
    }
}
