//! Reads `VM.classloader_stats`. Its first column is the loader's class, and no object's address.
//!
//! ```text
//! ClassLoader         Parent              CLD*               Classes   ChunkSz   BlockSz  Type
//! 0x00000001000faa38  0x000000010000ffc8  0x00007fcfd83a4bd0     100    614400    581184  shop.RuleLoader
//!                                                                  5     14336      7160   + hidden classes
//! Total = 58                                                    2833  18497536  17740208
//! ```

use hg_protocol::{Address, LoaderUse};

use super::Track;
use super::loader_list::{LoaderCounts, StatsList};
use crate::fields::{decimal, hex, word};
use crate::printout::Line;

#[derive(Default)]
pub(super) struct Reader {
    lists: Vec<StatsList>,
    is_open: bool,
    is_cut: bool,
}

fn counts(rest: &mut &str) -> Option<LoaderCounts> {
    let [classes, chunk_size, block_size] = [(); 3].map(|()| word(rest).and_then(decimal));
    LoaderCounts::new(classes?, chunk_size?, block_size?)
}

impl Reader {
    fn open(&mut self) {
        self.is_cut |= std::mem::replace(&mut self.is_open, true);
        self.lists.push(StatsList::default());
    }

    pub(super) fn read(&mut self, line: &str) -> Line {
        let mut rest = line;
        if line.starts_with("ClassLoader ") && line.contains("CLD*") {
            self.open();
        } else if line.starts_with("0x") {
            let [Some(_), Some(_), Some(data)] = [(); 3].map(|()| word(&mut rest).and_then(hex)) else {
                return if self.is_open { Line::Torn } else { Line::Foreign };
            };
            let Some(counts) = counts(&mut rest).filter(|_| !rest.is_empty()) else {
                return if self.is_open { Line::Torn } else { Line::Foreign };
            };
            if !self.is_open {
                self.open();
            }
            let is_boot = rest == "<boot class loader>";
            let loader = LoaderUse {
                class: (!is_boot).then(|| rest.into()),
                is_boot,
                loader_data: (data != 0).then_some(Address(data)),
                ..LoaderUse::default()
            };
            self.lists.last_mut().into_iter().for_each(|list| list.push(loader.clone(), counts));
        } else if !self.is_open {
            return Line::Foreign;
        } else if line.starts_with("Total = ") {
            self.is_open = false;
        } else if line.ends_with("+ hidden classes") || line.ends_with("+ unsafe anonymous classes") {
            return Line::read_if_some(
                counts(&mut rest).and_then(|counts| self.lists.last_mut()?.add_hidden(counts)),
            );
        } else {
            return Line::Foreign;
        }
        Line::Read
    }

    pub(super) fn finish(self, track: &mut Track) {
        if self.is_cut || self.is_open {
            track.damage.push("has a list from `VM.classloader_stats` that ends before its total.".into());
        }
        track.loader_lists.extend(self.lists.into_iter().filter_map(StatsList::finish));
    }
}
