//! Imports run one way, in the order that `docs/architecture.md` gives.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// Product code only: tests may reach upwards to set themselves up.
fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        _ if path.ends_with("tests") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|kind| kind == "rs") => vec![path.to_owned()],
        Err(_) => Vec::new(),
    }
}

#[test]
fn a_module_uses_only_those_below_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let row = Regex::new(r"(?m)^\| `([a-z]+)` \|").unwrap();
    let layers: Vec<&str> = row.captures_iter(&page).map(|row| row.extract::<1>().1[0]).collect();
    let import = Regex::new(r"crate::(?:\{([^}]*)\}|(\w+))").unwrap();

    for file in sources(&root.join("src")).into_iter().filter(|file| !file.ends_with("main.rs")) {
        let top = file.strip_prefix(root.join("src")).unwrap().iter().next().unwrap();
        let module = top.to_str().unwrap().trim_end_matches(".rs");
        let level = layers.iter().position(|layer| *layer == module);
        let allowed = &layers[level.unwrap_or_else(|| panic!("{module} is not described"))..];
        let code = fs::read_to_string(&file).unwrap();
        for used in
            import.captures_iter(&code).flat_map(|found| found.extract::<1>().1[0].split(','))
        {
            let used = used.trim().split("::").next().unwrap();
            assert!(used.is_empty() || allowed.contains(&used), "{} uses {used}", file.display());
        }
        assert!(
            module == "engine" || !code.contains("iii_sdk"),
            "{} names the SDK",
            file.display()
        );
        assert!(
            module == "repo" || !code.contains(r#"Command::new("git")"#),
            "{} runs git",
            file.display()
        );
        let is_plain = module != "board"
            || !["tokio", "std::fs", "Utc::now"].iter().any(|name| code.contains(name));
        assert!(is_plain, "{} reaches for the runtime, files or the clock", file.display());
    }
}
