//! Which process and files a model is from.

use hg_protocol::Problem;

pub(crate) const MOST_PROCESSES: usize = 100;

pub struct Origin {
    pub pid: Option<u32>,
    pub files: Vec<String>,
    /// What went wrong in joining them.
    pub problems: Vec<Problem>,
}

impl Origin {
    pub(crate) fn new<'a>(
        pid: Option<u32>,
        files: impl Iterator<Item = &'a str>,
        problems: Vec<Problem>,
    ) -> Origin {
        let mut files: Vec<&str> = files.collect();
        files.dedup();
        Origin { pid, files: files.into_iter().map(String::from).collect(), problems }
    }

    pub(crate) fn not_joined(file: &str, other: &str, reason: &str) -> Problem {
        let which =
            if file == other { format!("Two parts of {file}") } else { format!("{file} and {other}") };
        Problem::new(format!("{which} are not from one process, and were not joined: {reason}."))
    }
}

pub(crate) fn too_many_processes(file: &str) -> Problem {
    Problem::new(format!(
        "The files are from more than the limit of {MOST_PROCESSES} processes. The rest, from {file} on, is left out."
    ))
}
