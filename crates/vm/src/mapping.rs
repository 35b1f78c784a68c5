//! Reads the class and field names in a `mapping.txt` of R8 or ProGuard.

use foldhash::HashMap;

use crate::printout::Line;

#[derive(Default)]
pub struct Mapping {
    /// By the name in the dump.
    classes: HashMap<String, MappedClass>,
}

#[derive(Default)]
struct MappedClass {
    original: String,
    fields: Vec<(String, String)>,
}

impl Mapping {
    /// The class's original name, and the short and original name of each field that was renamed.
    pub fn original(&self, class: &str) -> Option<(&str, &[(String, String)])> {
        self.classes.get(class).map(|class| (&class.original[..], &class.fields[..]))
    }
}

#[derive(Default)]
pub(crate) struct MappingReader {
    mapping: Mapping,
    class: Option<(String, MappedClass)>,
    /// Methods are most of a mapping, and are not kept.
    pub(crate) kept_bytes: u64,
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && !text.contains([' ', ':', '(', '='])
}

impl MappingReader {
    /// Lines are told apart by their words, since pasting a file can lose its indentation.
    pub(crate) fn read(&mut self, line: &str) -> Line {
        if let Some((original, short)) = line.strip_suffix(':').and_then(|names| names.split_once(" -> "))
            && is_name(original)
            && is_name(short)
        {
            let class = MappedClass { original: original.into(), fields: Vec::new() };
            self.mapping.classes.extend(self.class.replace((short.into(), class)));
            self.kept_bytes += line.len() as u64;
            return Line::Read;
        }
        let Some((_, class)) = &mut self.class else { return Line::Foreign };
        match line.rsplit_once(" -> ") {
            _ if line.starts_with('#') => {}
            None => return Line::Foreign,
            Some((method, _)) if method.contains('(') => {}
            Some((field, short)) => {
                let Some((_, original)) =
                    field.split_once(' ').filter(|(_, name)| is_name(name) && is_name(short))
                else {
                    return Line::Torn;
                };
                // R8 names a field that it moved here with its old class.
                let original = original.rsplit('.').next().unwrap_or(original);
                class.fields.extend((original != short).then(|| (short.into(), original.into())));
                self.kept_bytes += line.len() as u64;
            }
        }
        Line::Read
    }

    pub(crate) fn finish(mut self) -> Option<Mapping> {
        let (short, last) = self.class?;
        self.mapping.classes.insert(short, last);
        Some(self.mapping)
    }
}
