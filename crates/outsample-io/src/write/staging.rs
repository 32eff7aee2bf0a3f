//! Files are written aside and moved in together, so that they appear whole or not at all.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use outsample::{Error, Result};

use super::known::{Known, SUMMARY};

const PREFIX: &str = ".outsample-unfinished-";
/// Locked for as long as its run lives, which tells a killed run's leavings from work in hand.
const LOCK: &str = "lock";

/// Every staging folder of this process. Held while one is made, moved in or removed.
static ASIDES: Mutex<Vec<Aside>> = Mutex::new(Vec::new());

struct Aside {
    path: PathBuf,
    lock: Option<File>,
    /// The folders that did not exist before, innermost first.
    made: Vec<PathBuf>,
}

impl Drop for Aside {
    fn drop(&mut self) {
        self.lock = None;
        drop(fs::remove_dir_all(&self.path));
        // Only an empty folder can be removed this way.
        self.made.iter().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}

fn asides() -> MutexGuard<'static, Vec<Aside>> {
    ASIDES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the unfinished results of this process, and calls `end` before any more can be written
/// or moved in. For a process that has been told to stop.
pub fn abandon_results(end: impl FnOnce()) {
    let mut asides = asides();
    asides.clear();
    end();
}

pub(super) struct Staging {
    folder: PathBuf,
    aside: Option<PathBuf>,
    inputs: Vec<PathBuf>,
    known: Vec<Known>,
    staged: Vec<String>,
}

impl Staging {
    /// Fails at once, before any work is spent, if `names` cannot be written into `folder`.
    pub(super) fn new(folder: &Path, names: &[String], inputs: &[PathBuf]) -> Result<Self> {
        let mut staging = Staging {
            folder: folder.into(),
            aside: None,
            inputs: inputs.iter().filter_map(|input| input.canonicalize().ok()).collect(),
            known: Known::all(),
            staged: Vec::new(),
        };
        if !names.is_empty() {
            staging.earlier_results(names)?;
            staging.aside().map_err(|fault| staging.error(&fault))?;
        }
        Ok(staging)
    }

    pub(super) fn error(&self, fault: &io::Error) -> Error {
        let mend = match fault.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                "free some space, write less with --write, or choose another folder with --out"
            }
            _ => "close the files if they are open, or choose another folder with --out",
        };
        let error = Error::other(format!("cannot write the results: {fault}"));
        error.at(self.folder.display().to_string()).mend(mend)
    }

    /// The folder in which files wait.
    pub(super) fn aside(&mut self) -> io::Result<PathBuf> {
        let aside = self.aside.take().map_or_else(|| set_aside(&self.folder), Ok)?;
        Ok(self.aside.insert(aside).clone())
    }

    /// Lets files of these names be replaced, if they are results.
    pub(super) fn recognise(&mut self, files: impl IntoIterator<Item = Known>) {
        for file in files {
            if self.known.iter().all(|known| known.name != file.name) {
                self.known.push(file);
            }
        }
    }

    pub(super) fn create(&mut self, name: &str) -> io::Result<File> {
        self.staged.push(name.into());
        let path = self.aside()?.join(name);
        let _asides = asides();
        File::create_new(path)
    }

    /// The results that are in the folder now. Fails if writing `names` in their place would cost
    /// the user an input, or a file of their own.
    fn earlier_results(&self, names: &[String]) -> Result<Vec<&String>> {
        let results = self.known.iter().filter(|file| file.is_result_in(&self.folder));
        let results: Vec<&String> = results.map(|file| &file.name).collect();
        for name in names.iter().chain(results.iter().copied()) {
            let path = self.folder.join(name);
            let error = if path.canonicalize().is_ok_and(|path| self.inputs.contains(&path)) {
                Error::input("the results would replace this input")
                    .mend("choose another folder with --out")
            } else if path.symlink_metadata().is_ok() && !results.contains(&name) {
                Error::input("the results would replace a file that outsample did not write, or that was changed since")
                    .mend("move or delete it, or choose another folder with --out")
            } else {
                continue;
            };
            return Err(error.at(path.display().to_string()));
        }
        Ok(results)
    }

    /// Replaces the earlier results, all of them, so that old and new files never mix. The summary
    /// is the first to go and the last to come, so a folder that has one is whole.
    pub(super) fn commit(mut self) -> Result<Vec<String>> {
        self.staged.sort_by_key(|name| name == SUMMARY);
        let (folder, Some(aside)) = (&self.folder, &self.aside) else { return Ok(Vec::new()) };
        let _turn = (asides(), take_turn(folder));
        let out = (self.earlier_results(&self.staged)?.into_iter())
            .map(|name| (folder.join(name), aside.join(format!("earlier-{name}"))));
        let into = self.staged.iter().map(|name| (aside.join(name), folder.join(name)));
        let moves: Vec<(PathBuf, PathBuf)> = out.chain(into).collect();
        for (done, (from, to)) in moves.iter().enumerate() {
            if let Err(fault) = fs::rename(from, to) {
                moves[..done].iter().rev().for_each(|(from, to)| drop(fs::rename(to, from)));
                return Err(self.error(&fault));
            }
        }
        Ok(std::mem::take(&mut self.staged))
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        asides().retain(|aside| Some(&aside.path) != self.aside.as_ref());
    }
}

/// Makes a staging folder inside `folder`, and clears away those of runs that were killed.
fn set_aside(folder: &Path) -> io::Result<PathBuf> {
    let mut asides = asides();
    let absent = folder.ancestors().take_while(|it| !it.exists());
    let made = absent.map(Path::to_path_buf).collect();
    let mut aside = Aside { path: PathBuf::new(), lock: None, made };
    fs::create_dir_all(folder)?;
    let _turn = take_turn(folder);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_dead = || File::open(entry.path().join(LOCK)).is_ok_and(|it| it.try_lock().is_ok());
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && is_dead() {
            drop(fs::remove_dir_all(entry.path()));
        }
    }
    // The library's error would add the random name to the message.
    let made = tempfile::Builder::new().prefix(PREFIX).tempdir_in(folder);
    aside.path = made.map_err(|fault| io::Error::from(fault.kind()))?.keep();
    // Where files cannot be locked, nothing looks dead, and so nothing is cleared away.
    drop(aside.lock.insert(File::create(aside.path.join(LOCK))?).try_lock());
    Ok(asides.push_mut(aside).path.clone())
}

/// Keeps other runs from changing `folder` meanwhile, on systems that can lock one. Runs hold the
/// lock for a moment only, so one that lasts is some other program's, and is not waited for.
fn take_turn(folder: &Path) -> Option<File> {
    let folder = File::open(folder).ok()?;
    for _ in 0..1000 {
        match folder.try_lock() {
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(2)),
            _ => break,
        }
    }
    Some(folder)
}
