//! Gives obfuscated classes and fields their original names. Classes keep their numbers.

use std::sync::Arc;

use foldhash::HashMap;

use super::Heap;
use crate::classes::{Class, Classes, role_by_class};
use crate::count::StackFrame;

pub(super) struct DumpedNames {
    classes: Classes,
    frames_by_trace: HashMap<u32, Vec<Arc<StackFrame>>>,
}

/// A class's original name, and each field's name in the dump with its original one.
pub type Original<'a> = (&'a str, &'a [(String, String)]);

/// How well a mapping fits a dump.
#[derive(Clone, Copy, Default)]
pub struct Renamed {
    /// The classes that got a new name, or have a field that did.
    pub classes: u64,
    /// Of those, the ones that lack a field which the mapping gives them.
    pub misfits: u64,
}

impl Heap {
    /// Applies a mapping to the names as they were dumped, and so undoes any earlier one.
    pub fn rename<'a>(&mut self, original: impl Fn(&str) -> Option<Original<'a>>) -> Renamed {
        let dumped = self.dumped_names.get_or_insert_with(|| {
            Arc::new(DumpedNames {
                classes: self.classes.clone(),
                frames_by_trace: self.frames_by_trace.clone(),
            })
        });
        self.classes = dumped.classes.clone();
        self.frames_by_trace = dumped.frames_by_trace.clone();
        let mut renamed = Renamed::default();
        for (_, class) in self.classes.iter_mut() {
            let element = class.name.trim_end_matches("[]");
            let Some((name, fields)) = original(element) else { continue };
            let is_new = name != element;
            let dimensions = class.name[element.len()..].to_string();
            class.name = format!("{name}{dimensions}").into();
            if dimensions.is_empty() && (is_new || !fields.is_empty()) {
                renamed.classes += 1;
                renamed.misfits += u64::from(!rename_fields(class, fields));
            }
        }
        for frame in self.frames_by_trace.values_mut().flatten() {
            if let Some((class, method)) = frame.method.rsplit_once('.')
                && let Some((class, _)) = original(class)
            {
                *frame = Arc::new(StackFrame {
                    method: format!("{class}.{method}"),
                    file: frame.file.clone(),
                    ..**frame
                });
            }
        }
        self.classes.index_names();
        self.role_by_class = role_by_class(&self.classes);
        renamed
    }
}

/// Returns whether the class has all the fields that the mapping lists.
fn rename_fields(class: &mut Class, fields: &[(String, String)]) -> bool {
    // Fields of different types may share a name. Such a field gets all the names that it may have had.
    let mut originals: HashMap<&str, (Vec<&str>, bool)> = HashMap::default();
    for (dumped, original) in fields {
        originals.entry(dumped).or_default().0.push(original);
    }
    for field in class.fields.iter_mut().chain(class.statics.iter_mut().map(|(field, _)| field)) {
        if let Some((names, is_found)) = originals.get_mut(&*field.name) {
            field.name = names.join("|").into();
            *is_found = true;
        }
    }
    originals.values().all(|&(_, is_found)| is_found)
}
