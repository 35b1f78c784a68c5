//! Notices a dump whose values a sanitiser has overwritten.

use std::io;

use hg_graph::Node;

use super::Reader;
use crate::classes::STRING;
use crate::index::ObjectId;

const SAMPLED: usize = 40;
/// With fewer samples than this, nothing is concluded.
const FEWEST: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct Wiping {
    pub text: bool,
    pub numbers: bool,
}

impl Reader<'_> {
    /// It looks only at what the platform's own statics hold, which is alike in every program.
    pub fn wiping(&mut self) -> io::Result<Wiping> {
        if self.heap.is_redacted {
            return Ok(Wiping { text: true, numbers: false });
        }
        let Some(linked) = self.linked() else { return Ok(Wiping::default()) };
        let platform = linked.heap.classes.iter().filter(|(_, class)| class.name.starts_with("java."));
        let held = platform
            .flat_map(|(_, class)| class.statics())
            .filter_map(|(_, value)| linked.index.find(value.target()?));
        let of_class = |name: &'static str| {
            held.clone().filter(move |&object: &Node| &*linked.class(object).name == name)
        };

        let mut are_flat = Vec::new();
        for string in of_class(STRING).take(4 * SAMPLED) {
            let array = linked.follow(string, "value").unwrap_or(string);
            let units = self.unhidden(|reader| reader.array_as_text(array, false, 16))?.units;
            are_flat.extend(
                (units.len() >= 4)
                    .then(|| units[2..].iter().zip(&units).all(|(unit, before)| unit == before)),
            );
        }
        let is_filled = |&map: &ObjectId| linked.elements(linked.follow(map, "table")).next().is_some();
        let mut are_zero = Vec::new();
        for map in of_class("java.util.HashMap")
            .chain(of_class("java.util.concurrent.ConcurrentHashMap"))
            .filter(is_filled)
            .take(SAMPLED)
        {
            let size = self.field(map, "size")?.or(self.field(map, "baseCount")?);
            are_zero.extend(size.and_then(|size| size.integer()).map(|size| size == 0));
        }
        let mostly = |signs: &[bool], fewest| {
            signs.len() >= fewest && signs.iter().filter(|&&sign| sign).count() * 10 >= signs.len() * 9
        };
        Ok(Wiping { text: mostly(&are_flat, FEWEST), numbers: mostly(&are_zero, FEWEST / 4) })
    }
}
