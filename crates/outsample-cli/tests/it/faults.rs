//! Runs that are killed, starved of disk or left without a reader.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::support::*;

const QUICK: [&str; 6] = ["run", "momentum.toml", "--test", "50", "--out", "out"];

/// The demo, with earlier results and a file of the user's in `out`.
fn with_results() -> (Folder, BTreeMap<String, Vec<u8>>) {
    let folder = Folder::with_demo();
    folder.succeed(&QUICK);
    folder.write("out/notes.txt", "mine");
    let before = folder.contents("out");
    (folder, before)
}

fn signal(folder: &Folder, run: &Child, name: &str) {
    let kill = format!("kill -s {name} {}", run.id());
    assert!(folder.command("sh", &["-c", &kill]).status().unwrap().success());
}

/// A run that has begun to write into `out`, and has seconds of writing left.
fn writing_run(folder: &Folder, out: &str) -> Child {
    let target = ["--target", "future_return(TREND, 1..30)", "--format", "xlsx"];
    let words = [&["run", "momentum.toml", "--out", out][..], &target].concat();
    let mut run = folder.command(PROGRAM, &words).stdout(Stdio::null()).spawn().unwrap();
    let is_staging = |entry: fs::DirEntry| entry.path().join("lock").exists();
    while !fs::read_dir(folder.path(out)).is_ok_and(|entries| entries.flatten().any(is_staging)) {
        assert!(run.try_wait().unwrap().is_none(), "the run ended before it could be stopped");
        std::thread::sleep(Duration::from_millis(2));
    }
    std::thread::sleep(Duration::from_millis(100));
    run
}

#[test]
fn a_killed_run_leaves_earlier_results_whole_and_the_next_clears_up() {
    let (folder, before) = with_results();
    let mut run = writing_run(&folder, "out");
    run.kill().unwrap();
    assert_eq!(run.wait().unwrap().signal(), Some(9));
    let mut after = folder.contents("out");
    assert_eq!(after.len(), before.len() + 1);
    after.retain(|name, _| !name.starts_with('.'));
    assert!(after == before);
    folder.succeed(&QUICK);
    assert!(folder.contents("out") == before);
}

#[test]
fn a_run_does_not_clear_away_the_work_of_another_that_still_lives() {
    let (folder, before) = with_results();
    let mut run = writing_run(&folder, "out");
    signal(&folder, &run, "STOP");
    let rerun = folder.run(&QUICK);
    let entries = folder.contents("out").len();
    run.kill().unwrap();
    run.wait().unwrap();
    assert_eq!((rerun.code, entries), (Some(0), before.len() + 1));
}

#[test]
fn ctrl_c_and_kill_leave_nothing_behind() {
    let (folder, before) = with_results();
    for (name, number, out) in [("INT", 2, "out"), ("TERM", 15, "out"), ("INT", 2, "new/out")] {
        let mut run = writing_run(&folder, out);
        signal(&folder, &run, name);
        assert_eq!(run.wait().unwrap().signal(), Some(number));
        assert!(folder.contents("out") == before && !folder.path("new").exists());
    }
}

#[test]
fn a_full_disk_is_an_error_that_leaves_earlier_results_whole() {
    let (folder, before) = with_results();
    for format in ["csv", "parquet", "xlsx"] {
        for (blocks, write) in [(0, "summary"), (1, "summary"), (40, "forecasts")] {
            let script = format!(
                "ulimit -f {blocks}; exec \"$0\" run momentum.toml --out out --format {format} --write {write}"
            );
            let ran = Ran::from(folder.command("sh", &["-c", &script, PROGRAM]).output().unwrap());
            assert_eq!(ran.code, Some(1), "{script}: {}", ran.stderr);
            assert!(ran.stderr.starts_with("error: cannot write the results"), "{}", ran.stderr);
            assert!(folder.contents("out") == before, "{script}");
        }
    }
}

const PRINTERS: [&[&str]; 5] = [
    &QUICK,
    &["inspect", "simulated_prices.csv"],
    &["inspect", "simulated_prices.csv", "--csv"],
    &["completions", "bash"],
    &["--help"],
];

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = Folder::with_demo();
    for words in PRINTERS {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = folder.command(PROGRAM, words);
        let status = command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(0), "{words:?}");
    }
    assert!(folder.path("out/summary.json").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn printing_to_a_full_disk_is_an_error() {
    let folder = Folder::with_demo();
    for words in &PRINTERS[..4] {
        let full = File::options().write(true).open("/dev/full").unwrap();
        let ran = Ran::from(folder.command(PROGRAM, words).stdout(full).output().unwrap());
        assert!(ran.code == Some(1) && ran.stderr.contains("cannot print"), "{}", ran.stderr);
    }
}

#[test]
fn a_read_only_folder_is_an_error_that_names_it() {
    const NOBODY: u32 = 65534;
    let (folder, before) = with_results();
    let allow = |name, mode| fs::set_permissions(folder.path(name), Permissions::from_mode(mode));
    let mut command = folder.command(PROGRAM, &QUICK);
    // Nothing is read-only to root, and no one else may be able to reach root's build folder.
    if fs::metadata(folder.path("out")).unwrap().uid() == 0 {
        assert!(folder.command("cp", &[PROGRAM, "outsample"]).status().unwrap().success());
        allow(".", 0o755).unwrap();
        command = folder.command(folder.path("outsample").to_str().unwrap(), &QUICK);
        command.uid(NOBODY).gid(NOBODY);
    }
    allow("out", 0o555).unwrap();
    let ran = Ran::from(command.output().unwrap());
    allow("out", 0o755).unwrap();
    assert_eq!(ran.code, Some(1), "{}", ran.stderr);
    assert!(ran.stderr.contains("permission denied\n  --> out"), "{}", ran.stderr);
    assert!(folder.contents("out") == before);
}

#[test]
fn a_link_with_the_name_of_a_result_is_the_users_own() {
    let (folder, before) = with_results();
    fs::create_dir(folder.path("links")).unwrap();
    symlink("../out/forecasts.csv", folder.path("links/forecasts.csv")).unwrap();
    assert_eq!(folder.run(&["run", "momentum.toml", "--out", "links"]).code, Some(2));
    assert!(folder.path("links/forecasts.csv").is_symlink() && folder.contents("out") == before);
}
