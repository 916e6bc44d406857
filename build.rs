//! Builds the pages when they are missing or stale, and tells the binary where to embed them from.
//!
//! A build script may write only to `OUT_DIR`, so npm runs in a copy of `ui/` there.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::SystemTime;
use std::{env, fs, io};

use walkdir::WalkDir;

const NOT_SOURCE: [&str; 5] =
    ["node_modules", "dist", "tests", "test-results", "playwright-report"];
const OUTPUTS: [&str; 3] = ["page.js", "styles.css", "host/index.html"];

fn main() -> ExitCode {
    match locate_pages() {
        Ok(folder) => {
            println!("cargo::rustc-env=KANBAN_UI_DIST={}", folder.display());
            ExitCode::SUCCESS
        }
        Err(cause) => {
            eprintln!("cannot build the board's pages: {cause}");
            ExitCode::FAILURE
        }
    }
}

fn locate_pages() -> io::Result<PathBuf> {
    println!("cargo::rerun-if-env-changed=SKIP_UI_BUILD");
    // Embedded too, and cargo does not see a new file in them by itself.
    for folder in ["agents", "skills"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    let ui = env::current_dir()?.join("ui");
    let dist = ui.join("dist");
    if env::var("SKIP_UI_BUILD").is_ok_and(|skip| !["", "0", "false"].contains(&skip.as_str())) {
        println!("cargo::rerun-if-changed={}", dist.display());
        let missing =
            "SKIP_UI_BUILD is set, but ui/dist is incomplete: run `npm ci && npm run build` in ui/";
        return built_at(&dist).map(|_| dist).ok_or_else(|| io::Error::other(missing));
    }

    let sources = sources(&ui)?;
    let mut edited = SystemTime::UNIX_EPOCH;
    for source in &sources {
        println!("cargo::rerun-if-changed={}", source.display());
        edited = edited.max(source.metadata()?.modified()?);
    }
    let workshop = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("ui");
    let pages = workshop.join("dist");
    if built_at(&dist).is_some_and(|built| built >= edited) {
        copy(&dist, &pages)?;
    } else if built_at(&pages).is_none_or(|built| built < edited) {
        build(&ui, &workshop)?;
    }
    Ok(pages)
}

fn built_at(dist: &Path) -> Option<SystemTime> {
    let times =
        OUTPUTS.map(|name| dist.join(name).metadata().and_then(|file| file.modified()).ok());
    times.into_iter().min().flatten()
}

/// Every file and folder under `root`, apart from what is installed, built or only tested with.
fn sources(root: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = WalkDir::new(root).min_depth(1).into_iter().filter_entry(|entry| {
        entry.depth() > 1 || !NOT_SOURCE.iter().any(|name| entry.file_name() == *name)
    });
    entries.map(|entry| Ok(entry?.into_path())).collect()
}

/// Makes the sources under `to` the same as those under `from`.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for stale in sources(to)?.iter().rev() {
        if stale.is_dir() { fs::remove_dir(stale) } else { fs::remove_file(stale) }?;
    }
    for source in sources(from)? {
        let target = to.join(source.strip_prefix(from).map_err(io::Error::other)?);
        if source.is_dir() {
            fs::create_dir(target)?;
        } else {
            fs::write(target, fs::read(source)?)?;
        }
    }
    Ok(())
}

fn build(ui: &Path, workshop: &Path) -> io::Result<()> {
    copy(ui, workshop)?;
    let lock = fs::read(ui.join("package-lock.json"))?;
    let installed = workshop.join("node_modules/.kanban-lock");
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
        run(npm, &["ci", "--omit=dev", "--no-audit", "--no-fund"], workshop)?;
        fs::write(installed, lock)?;
    }
    run("node", &["build.mjs"], workshop)
}

fn run(program: &str, arguments: &[&str], folder: &Path) -> io::Result<()> {
    let mut command = Command::new(program);
    let status = command.args(arguments).current_dir(folder).stdout(io::stderr()).status();
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => {
            Err(io::Error::other(format!("`{program} {}` failed: {status}", arguments.join(" "))))
        }
        Err(cause) => Err(io::Error::other(format!(
            "cannot run {program} ({cause}). Install Node.js 20 or later, with npm, from https://nodejs.org"
        ))),
    }
}
