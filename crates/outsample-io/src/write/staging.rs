//! Files are written aside and moved in together, so that they appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use outsample::{Error, Result};
use tempfile::TempDir;

pub(super) struct Staging {
    folder: PathBuf,
    /// The name of every file that a run may write, and how such a file starts.
    result_files: Vec<(String, String)>,
    aside: Option<TempDir>,
    staged: Vec<String>,
    /// The folders that did not exist before, innermost first.
    made: Vec<PathBuf>,
}

impl Staging {
    pub(super) fn new(
        folder: &Path,
        result_files: Vec<(String, String)>,
        inputs: &[PathBuf],
    ) -> Result<Self> {
        let existing =
            result_files.iter().filter_map(|(name, _)| folder.join(name).canonicalize().ok());
        for result in existing {
            if let Some(input) =
                inputs.iter().find(|it| it.canonicalize().is_ok_and(|it| it == result))
            {
                return Err(Error::input("the results would replace this input")
                    .at(input.display().to_string())
                    .mend("choose another folder with --out"));
            }
        }
        Ok(Staging {
            folder: folder.into(),
            result_files,
            aside: None,
            staged: vec![],
            made: vec![],
        })
    }

    pub(super) fn error(&self, fault: &io::Error) -> Error {
        Error::other(format!("cannot write the results: {fault}"))
            .at(self.folder.display().to_string())
            .mend("free some space, close the files if they are open, or choose another folder with --out")
    }

    pub(super) fn create(&mut self, name: &str) -> Result<File> {
        self.staged.push(name.into());
        self.aside().and_then(|aside| File::create(aside.join(name))).map_err(|it| self.error(&it))
    }

    fn aside(&mut self) -> io::Result<&Path> {
        let aside = match self.aside.take() {
            Some(aside) => aside,
            None => {
                let absent = self.folder.ancestors().take_while(|it| !it.exists());
                self.made = absent.map(Path::to_path_buf).collect();
                fs::create_dir_all(&self.folder)?;
                tempfile::Builder::new().prefix(".unfinished-").tempdir_in(&self.folder)?
            }
        };
        Ok(self.aside.insert(aside).path())
    }

    /// Replaces the earlier results, all of them, so that old and new files never mix.
    pub(super) fn commit(mut self) -> Result<Vec<String>> {
        let Some(aside) = self.aside.as_ref().map(TempDir::path) else { return Ok(Vec::new()) };
        let earlier = self.result_files.iter().filter(|(name, start)| {
            let path = self.folder.join(name);
            path.is_file() && (self.staged.contains(name) || starts_with(&path, start))
        });
        let out = earlier
            .map(|(name, _)| (self.folder.join(name), aside.join(format!("earlier-{name}"))));
        let into = self.staged.iter().map(|name| (aside.join(name), self.folder.join(name)));
        let moves: Vec<(PathBuf, PathBuf)> = out.chain(into).collect();
        for (done, (from, to)) in moves.iter().enumerate() {
            if let Err(fault) = fs::rename(from, to) {
                moves[..done].iter().rev().for_each(|(from, to)| drop(fs::rename(to, from)));
                return Err(self.error(&fault));
            }
        }
        self.made.clear();
        Ok(std::mem::take(&mut self.staged))
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        self.aside = None;
        // Only an empty folder can be removed this way.
        self.made.iter().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}

/// Tells a result from a user's file of the same name.
fn starts_with(path: &Path, start: &str) -> bool {
    let mut bytes = vec![0; start.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut bytes)).is_ok()
        && bytes == start.as_bytes()
}
