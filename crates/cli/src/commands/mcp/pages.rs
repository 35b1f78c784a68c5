//! Cuts an answer into pages that an assistant can take in.

use crate::output::capture::Captured;

/// About two thousand tokens.
const PAGE_BYTES: usize = 8000;

pub(super) struct Pages {
    pages: Vec<String>,
    is_cut: bool,
}

impl Pages {
    /// Warnings come first. A page ends with a line, unless that is longer than a page.
    pub(super) fn new(Captured { answer, is_cut, notes }: Captured) -> Pages {
        let notes: String = notes.iter().map(|note| format!("{note}\n")).collect();
        let text = notes + &String::from_utf8_lossy(&answer);
        let mut pages = Vec::new();
        let mut rest = &text[..];
        while rest.len() > PAGE_BYTES {
            let most = rest.floor_char_boundary(PAGE_BYTES);
            let (page, later) = rest.split_at(rest[..most].rfind('\n').map_or(most, |end| end + 1));
            pages.push(page.into());
            rest = later;
        }
        pages.push(rest.into());
        Pages { pages, is_cut }
    }

    /// They count from 1.
    pub(super) fn page(&self, number: usize) -> Result<String, String> {
        let total = self.pages.len();
        let page =
            self.pages.get(number - 1).ok_or(format!("There is no page {number}: the last is {total}."))?;
        Ok(match (total - number, self.is_cut) {
            (0, false) if total == 1 => page.clone(),
            (0, false) => format!("{page}\n[Page {number} of {total}, the last.]"),
            (0, true) => {
                format!("{page}\n[Page {number}. The answer is longer, but was cut here. Ask for less.]")
            }
            _ => format!(
                "{page}\n[Page {number} of {total}. Call again with `page: {}` for more, or ask for less.]",
                number + 1
            ),
        })
    }
}
