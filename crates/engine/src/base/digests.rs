//! What a pass over the file makes of the arrays, in words that can be sent to a helper.

use hg_analysis::{ArrayHasher, TextFinder};
use hg_heap::Digest;
use hg_protocol::{Problem, Search};
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::error::cause;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum DigestKind {
    Hash,
    Match { search: Search, is_big_endian: bool },
}

impl DigestKind {
    /// For work that wants only copies.
    pub(crate) const UNUSED: DigestKind = DigestKind::Hash;

    /// The digests that it makes share one compiled pattern.
    pub(crate) fn maker(&self) -> Result<impl Fn() -> Box<dyn Digest> + Sync + use<>, Problem> {
        let finder = match self {
            DigestKind::Hash => None,
            DigestKind::Match { search, is_big_endian } => Some((matcher(search)?, *is_big_endian)),
        };
        Ok(move || match finder.clone() {
            None => Box::new(ArrayHasher::default()) as Box<dyn Digest>,
            Some((find, is_big_endian)) => Box::new(TextFinder::new(find, is_big_endian)),
        })
    }
}

/// It gives the first match from a byte of a text on.
pub(crate) fn matcher(
    search: &Search,
) -> Result<impl Fn(&str, usize) -> Option<usize> + Clone + use<>, Problem> {
    let pattern = search.is_pattern.then(|| Regex::new(&search.text)).transpose().map_err(|error| {
        // The short reason, without the drawing of the pattern that `regex` puts before it.
        let reason = match regex_syntax::parse(&search.text) {
            Err(regex_syntax::Error::Parse(error)) => error.kind().to_string(),
            Err(regex_syntax::Error::Translate(error)) => error.kind().to_string(),
            _ => error.to_string(),
        };
        Problem::new(format!("The pattern cannot be read: {}.", cause(&reason)))
    })?;
    let wanted = search.text.clone();
    // Few texts match, and it is quicker to tell whether one does than where.
    Ok(move |text: &str, from: usize| match &pattern {
        Some(pattern) if pattern.is_match_at(text, from) => {
            pattern.find_at(text, from).map(|found| found.start())
        }
        None if text.contains(&wanted) => text.find(&wanted),
        _ => None,
    })
}
