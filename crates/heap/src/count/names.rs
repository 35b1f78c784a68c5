//! The symbol table. It is the VM's whole table, of which a few percent is ever needed.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use hg_hprof::{Id, decode_symbol, source_name};
use serde::{Deserialize, Serialize};

/// All symbols, undecoded, since it is not yet known which are needed.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Symbols {
    #[serde(with = "serde_bytes")]
    text: Vec<u8>,
    ids_and_lengths: Vec<(Id, u32)>,
}

impl Symbols {
    pub(super) fn push(&mut self, id: Id, text: &[u8]) {
        self.text.extend_from_slice(text);
        self.ids_and_lengths.push((id, text.len() as u32));
    }

    pub(super) fn absorb(&mut self, mut next: Symbols) {
        self.text.append(&mut next.text);
        self.ids_and_lengths.append(&mut next.ids_and_lengths);
    }

    pub(super) fn memory(&self) -> usize {
        self.text.len() + self.ids_and_lengths.len() * size_of::<(Id, u32)>()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Id, &[u8])> {
        self.ids_and_lengths
            .iter()
            .scan(&self.text[..], |rest, &(id, length)| Some((id, rest.split_off(..length as usize)?)))
    }
}

/// The symbols that classes, fields and frames are named by.
#[derive(Default)]
pub(crate) struct Names {
    class_name_by_symbol: HashMap<Id, Arc<str>>,
    text_by_symbol: HashMap<Id, Arc<str>>,
    symbol_by_class: HashMap<Id, Id>,
    /// The symbols that tell which hidden fields this VM has.
    pub(crate) markers: HashSet<&'static str>,
}

#[derive(Default)]
pub(super) struct Wanted {
    pub(super) class_symbols: HashSet<Id>,
    pub(super) other_symbols: HashSet<Id>,
    pub(super) markers: HashMap<&'static [u8], &'static str>,
}

impl Names {
    /// Decodes the wanted symbols. Where an id is used again, the later call wins.
    pub(super) fn learn(&mut self, symbols: &Symbols, class_names: &[(Id, Id)], wanted: &Wanted) {
        self.symbol_by_class.extend(class_names.iter().copied());
        for (id, text) in symbols.iter() {
            if wanted.class_symbols.contains(&id) {
                self.class_name_by_symbol.insert(id, source_name(&decode_symbol(text)).into());
            }
            if wanted.other_symbols.contains(&id) {
                self.text_by_symbol.insert(id, decode_symbol(text).into());
            }
            self.markers.extend(wanted.markers.get(text));
        }
    }

    pub(crate) fn class(&self, class: Id) -> Option<Arc<str>> {
        self.class_name_by_symbol.get(self.symbol_by_class.get(&class)?).cloned()
    }

    pub(super) fn symbol(&self, symbol: Id) -> Option<Arc<str>> {
        self.text_by_symbol.get(&symbol).cloned()
    }

    pub(crate) fn field(&self, symbol: Id) -> Arc<str> {
        self.symbol(symbol).unwrap_or_else(|| format!("field@{:#x}", symbol.0).into())
    }
}
