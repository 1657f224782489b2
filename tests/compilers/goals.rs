//! What is suggested for a goal, tried on real compilers.

use serde::Deserialize;
use serde_json::Value;

use crate::{OCLOCS, Suite};
use support::User;

const CLANGS: [&str; 2] = ["clang-19", "clang-22"];

pub fn register(suite: &mut Suite) {
    let all = [&CLANGS[..], &OCLOCS].concat();
    suite.each("goals::spills", &all, &[], the_first_suggestion_ends_spills);
    suite.each("goals::compile", &all, &[], every_suggestion_compiles);
    suite.each("goals::math", &all, &[], math_keeps_what_it_says);
    let newest = ["clang-22", "ocloc-current"];
    suite.each(
        "goals::every_option",
        &newest,
        &[],
        each_step_serves_its_goal,
    );
}

#[derive(Deserialize)]
struct Goals {
    goal: Vec<Goal>,
}

#[derive(Deserialize)]
struct Goal {
    name: String,
    steps: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    option: String,
    value: Option<String>,
    why: String,
}

impl Step {
    fn setting(&self) -> String {
        format!(
            "{}={}",
            self.option,
            self.value.as_deref().unwrap_or("true")
        )
    }
}

/// Each with the name of its goal. icpx's flags are proven by its plans, in `routes`.
fn steps_for(compiler: &str) -> Vec<(String, Step)> {
    let goals: Goals = toml::from_str(include_str!("../../data/goals.toml")).unwrap();
    let sets: &[&str] = match compiler.starts_with("ocloc") {
        true => &["igc-", "visa/"],
        false => &["clang/", "llvm/", "amdgpu/"],
    };
    let with_name = |goal: Goal| {
        goal.steps
            .into_iter()
            .map(move |step| (goal.name.clone(), step))
    };
    let all = goals.goal.into_iter().flat_map(with_name);
    all.filter(|(_, step)| sets.iter().any(|set| step.option.starts_with(set)))
        .collect()
}

/// The kernels of `try`, or `None` if the compiler or the GPU does not take `setting`.
fn tried(user: &User, compiler: &str, gpu: &str, file: &str, setting: &str) -> Option<Vec<Value>> {
    let output = user.run(&format!(
        "try --json {file} --gpu {gpu} --compiler {compiler} {setting}"
    ));
    (output.code == Some(0)).then(|| output.json()["kernels"].as_array().unwrap().clone())
}

/// A step whose text does not warn about NaN must leave alone what depends on it.
fn math_keeps_what_it_says(compiler: &'static str) {
    let (user, (gpu, ..)) = (User::with_compilers(), example_for(compiler));
    let (file, start) = match compiler.starts_with("ocloc") {
        true => (
            "k.cl",
            "#define KERNEL(name) kernel void name(global float *p)",
        ),
        false => (
            "k.hip",
            "#define KERNEL(name) __attribute__((global)) void name(float *p)",
        ),
    };
    let kernels =
        "KERNEL(less) { p[0] = p[1] - p[1]; } KERNEL(test) { p[0] = p[1] != p[1] ? 2.f : p[2]; }";
    user.write(file, format!("{start}\n{kernels}\n"));
    let size = |figures: &Value| {
        figures["code_bytes"]
            .as_u64()
            .or(figures["instructions"].as_u64())
    };
    let mut any_folds = false;
    for (_, step) in steps_for(compiler)
        .iter()
        .filter(|(goal, _)| goal == "math")
    {
        let kernels = tried(&user, compiler, gpu, file, &step.setting()).unwrap();
        let folds = kernels
            .iter()
            .any(|one| size(&one["selected"]) < size(&one["baseline"]));
        let warns = step.why.contains("NaN") && !step.why.contains("still work");
        assert!(warns || !folds, "{}", step.option);
        any_folds |= folds;
    }
    // ocloc 22.43 folds neither.
    assert!(any_folds || compiler == "ocloc");
}

/// On some kernel and GPU it moves the goal's figure the right way, or else changes the code.
fn each_step_serves_its_goal(compiler: &'static str) {
    let user = User::with_compilers();
    let (extension, gpus) = match compiler.starts_with("ocloc") {
        true => ("cl", &["dg2", "pvc", "ptl-h"][..]),
        false => ("hip", &["gfx90a", "gfx942", "gfx1100"][..]),
    };
    let assets = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/survey");
    let read = |path: std::path::PathBuf| std::fs::read_to_string(path).unwrap();
    let folders = ["ranking", "held-out"].map(|folder| assets.join(folder).read_dir().unwrap());
    let mut sources = Vec::from_iter(
        folders
            .into_iter()
            .flatten()
            .map(|entry| read(entry.unwrap().path())),
    );
    sources.sort_by_key(String::len);
    let mut files = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        files.push(format!("k{index}.{extension}"));
        user.write(&files[index], read(assets.join("portable.h")) + source);
    }
    let own = if extension == "hip" {
        "hip-goals.hip"
    } else {
        "intel-goals.cl"
    };
    files.insert(0, support::kernel(own));
    let mut idle = Vec::new();
    for (goal, step) in steps_for(compiler) {
        let serves = |kernel: &Value| {
            let moved = |figure: &&str| {
                kernel["selected"][figure]
                    .as_u64()
                    .cmp(&kernel["baseline"][figure].as_u64())
            };
            let falls = |figures: &[&str]| figures.iter().any(|figure| moved(figure).is_lt());
            let rises = |figures: &[&str]| figures.iter().any(|figure| moved(figure).is_gt());
            match &*goal {
                _ if step.why.contains("same") => kernel["identical"] == true,
                _ if step.why.contains("debug information") => kernel["identical"] == true,
                _ if step.why.contains("keep their threads") => !falls(&["threads_per_eu"]),
                "spills" => falls(&["vgpr_spills", "spill_bytes"]),
                "arrays" => falls(&["scratch_array_bytes", "private_bytes"]),
                "size" => falls(&["code_bytes", "instructions"]),
                "occupancy" => rises(&["occupancy", "threads_per_eu", "simd"]),
                "assembly" => kernel["selected"] == kernel["baseline"],
                _ => kernel["identical"] == false,
            }
        };
        let cases = gpus
            .iter()
            .flat_map(|gpu| files.iter().map(move |file| (gpu, file)));
        let mut results = cases
            .filter_map(|(gpu, file)| tried(&user, compiler, gpu, file, &step.setting()))
            .peekable();
        if results.peek().is_some() && !results.any(|kernels| kernels.iter().any(serves)) {
            idle.push(format!("{goal}: {}", step.setting()));
        }
    }
    assert_eq!(idle, Vec::<String>::new());
}

/// A GPU, an example that spills on it, and the figure that shows this.
fn example_for(compiler: &str) -> (&str, String, &str) {
    let (gpu, file, figure) = match compiler.starts_with("ocloc") {
        true => ("dg2", "pressure.cl", "spill_bytes"),
        false => ("gfx942", "recurrent.hip", "vgpr_spills"),
    };
    let path = format!("{}/assets/kernels/{file}", env!("CARGO_MANIFEST_DIR"));
    (gpu, path, figure)
}

/// Each as `ID=VALUE`.
fn suggested(user: &User, goal: &str, gpu: &str, compiler: &str) -> Vec<String> {
    let list = format!("list --json --gpu {gpu} --compiler {compiler} --goal {goal}");
    let setting = |one: &Value| format!("{}={}", one["id"], one["value"]).replace('"', "");
    let all = user.run(&list).json();
    all.as_array().unwrap().iter().map(setting).collect()
}

fn the_first_suggestion_ends_spills(compiler: &'static str) {
    let (user, (gpu, file, figure)) = (User::with_compilers(), example_for(compiler));
    let first = &suggested(&user, "spills", gpu, compiler)[0];
    let line = format!("try --json '{file}' --gpu {gpu} --compiler {compiler} {first}");
    let tried = user.run(&line).json();
    let total = |side: &str| -> u64 {
        let kernels = tried["kernels"].as_array().unwrap().iter();
        kernels
            .map(|kernel| kernel[side][figure].as_u64().unwrap())
            .sum()
    };
    assert!(total("baseline") > 0, "{tried}");
    assert_eq!(total("selected"), 0, "{first}");
}

fn every_suggestion_compiles(compiler: &'static str) {
    let (user, (gpu, file, _)) = (User::with_compilers(), example_for(compiler));
    let mut settings = suggested(&user, "", gpu, compiler);
    settings.sort();
    settings.dedup();
    assert!(settings.len() > 10);
    for setting in settings {
        user.run(&format!(
            "try '{file}' --gpu {gpu} --compiler {compiler} {setting}"
        ))
        .ok();
    }
}
