//! Which classes implement which interfaces. A JVM's dump does not say, so this comes from another file and
//! is joined by name.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use hg_hprof::source_name;

/// What is known of all the classes that share a name.
#[derive(Clone, Default)]
pub(crate) struct Declared {
    pub(crate) may_be_interface: bool,
    /// The interfaces, inherited ones included, that every one of them has.
    pub(crate) interfaces: Option<BTreeSet<Arc<str>>>,
    /// The classes of this name differ in their interfaces.
    pub(crate) is_ambiguous: bool,
}

#[derive(Default)]
pub struct Interfaces {
    by_name: HashMap<String, Declared>,
    by_loose_name: HashMap<String, Declared>,
}

impl Interfaces {
    /// Notes one class. `interfaces` is `None` if the source does not list them.
    pub fn add(&mut self, name: &str, is_interface: bool, interfaces: Option<&[String]>) {
        let name = source_name(name);
        let interfaces: Option<BTreeSet<Arc<str>>> =
            interfaces.map(|all| all.iter().map(|name| loose(name).into()).collect());
        for declared in
            [self.by_loose_name.entry(loose(&name)).or_default(), self.by_name.entry(name).or_default()]
        {
            declared.may_be_interface |= is_interface;
            match (&mut declared.interfaces, &interfaces) {
                (Some(known), Some(new)) if known != new => {
                    known.retain(|interface| new.contains(interface));
                    declared.is_ambiguous = true;
                }
                (known @ None, new) => known.clone_from(new),
                _ => {}
            }
        }
    }

    pub fn lists_any(&self) -> bool {
        self.by_name.values().any(|declared| declared.interfaces.is_some())
    }

    pub(crate) fn of(&self, name: &str) -> Option<&Declared> {
        self.by_name.get(name).or_else(|| self.by_loose_name.get(&loose(name)))
    }
}

/// A class name without what tools mangle, for matching across files. Old dumps drop a hidden class's suffix,
/// and `jcmd` or a console may turn letters outside ASCII into any number of question marks.
pub(crate) fn loose(name: &str) -> String {
    let stem = name.split_once("+0x").map_or(name, |(stem, _)| stem);
    let mut letters: Vec<char> =
        stem.chars().map(|letter| if letter.is_ascii() { letter } else { '?' }).collect();
    letters.dedup_by(|a, b| (*a, *b) == ('?', '?'));
    letters.into_iter().collect()
}
