//! Turns the records of one range of a file into a census.

use hg_hprof::{Boundary, ClassDump, Damage, Frame, Id, IdSize, Object, Root, Shape, Trace, Visitor};

use super::census::{Census, Limit, Part};
use super::special_classes::SpecialClasses;
use super::tally::{InstanceTally, Lengths, Tally};
use super::{IdTable, Invented, SeenIds};

pub struct Counter {
    census: Census,
    part: Part,
    slot_by_class: IdTable,
    slot_by_array_class: IdTable,
    id_size: IdSize,
    /// False once the dump is known not to be ART's.
    may_be_art: bool,
    /// The latest string, on ART, where its characters follow it as an invented array.
    string: Option<Id>,
    seen: SeenIds,
    records: u64,
}

impl Counter {
    /// The range at the start of the file is given no `special_classes`, and works them out itself.
    pub fn new(special_classes: Option<SpecialClasses>, id_size: IdSize) -> Self {
        Counter {
            census: Census { special_classes, ..Census::default() },
            part: Part::default(),
            slot_by_class: IdTable::default(),
            slot_by_array_class: IdTable::default(),
            id_size,
            may_be_art: id_size == IdSize::Four,
            string: None,
            seen: SeenIds::default(),
            records: 0,
        }
    }

    /// Once this is true, nothing is gained by reading on.
    pub fn is_over_limit(&mut self) -> bool {
        self.census.exceeded = self.census.exceeded.or(self.part.exceeded());
        self.census.exceeded.is_some()
    }

    /// See [`Census::classes`].
    pub fn classes(&self) -> u64 {
        self.census.classes() + self.part.classes()
    }

    /// The instances and arrays so far.
    pub fn records(&self) -> u64 {
        self.records
    }

    pub fn finish(mut self) -> Census {
        self.special_classes();
        self.census.parts.push(self.part);
        self.census
    }

    fn special_classes(&mut self) -> &SpecialClasses {
        // A whole-dump record starts a new part, so its names are in the one before.
        let names = self.census.parts.first().unwrap_or(&self.part);
        self.census
            .special_classes
            .get_or_insert_with(|| SpecialClasses::of(names, &self.part.classes, self.id_size))
    }

    fn start_part(&mut self) {
        // The first part continues the last one of the range before, so it is closed even when it is empty.
        if self.part.first_record.is_none() && !self.census.parts.is_empty() || self.is_over_limit() {
            return;
        }
        self.census.parts.push(std::mem::take(&mut self.part));
        self.slot_by_class = IdTable::default();
        self.slot_by_array_class = IdTable::default();
        self.seen = SeenIds::default();
        if self.census.parts.len() > Limit::MOST_DUMPS {
            self.census.exceeded = Some(Limit::Dumps);
        }
    }

    #[cold]
    fn add_class(&mut self, class: Id, first: Id, field_bytes: u32) -> u32 {
        let is_special = self.special_classes().covers(class);
        let instances = &mut self.part.tally.instances;
        instances.push(InstanceTally::new(class, first, field_bytes, is_special));
        self.slot_by_class.insert(class, instances.len() as u32 - 1);
        instances.len() as u32 - 1
    }

    #[cold]
    fn add_array_class(&mut self, class: Id) -> u32 {
        let arrays = &mut self.part.tally.object_arrays;
        arrays.push((class, Lengths::default()));
        self.slot_by_array_class.insert(class, arrays.len() as u32 - 1);
        arrays.len() as u32 - 1
    }

    #[cold]
    fn note_special(&mut self, id: Id, class: Id, fields: &[u8]) {
        if self.special_classes().art.is_some_and(|art| art.string_class == class) {
            self.string = Some(id);
            return;
        }
        let stack_size = self.special_classes().stack_size.filter(|field| field.class == class);
        let tally = &mut self.part.tally;
        match stack_size {
            Some(field) => {
                *tally.chunks_by_stack_words.entry(field.words(fields).unwrap_or(0)).or_default() += 1
            }
            None => tally.loaders.push((id, class)),
        }
    }

    #[inline(never)]
    fn is_repeat(&mut self, id: Id) -> bool {
        self.may_be_art = self.special_classes().art.is_some();
        self.may_be_art && !self.seen.insert(id)
    }

    /// If ART invented this array, counts its bytes with its owner and returns true.
    #[cold]
    fn folds(&mut self, array: Object, before: Id) -> bool {
        let string = self.string.filter(|&string| string == before);
        let invented = Invented::of(array, string);
        invented.map(|invented| self.part.tally.invented.add(invented)).is_some()
    }
}

impl Visitor for Counter {
    #[inline(always)]
    fn object(&mut self, Object { id, shape }: Object, _: u64, data: &[u8]) {
        self.records += 1;
        if self.may_be_art && self.is_repeat(id) {
            return;
        }
        let before = self.part.tally.last;
        self.part.tally.step_to(id);
        match shape {
            Shape::PrimitiveArray { .. } if self.may_be_art && self.folds(Object { id, shape }, before) => {}
            Shape::Instance { class, field_bytes } => {
                let slot =
                    self.slot_by_class.get(class).unwrap_or_else(|| self.add_class(class, id, field_bytes));
                self.part.tally.last_slot = slot;
                let instances = &mut self.part.tally.instances[slot as usize];
                instances.count += 1;
                if instances.is_special {
                    self.note_special(id, class, data);
                }
                return;
            }
            Shape::PrimitiveArray { element, length } => {
                self.part.tally.primitive_arrays[element.primitive_index()]
                    .add(length, Lengths::PRIMITIVE_PERIOD);
            }
            Shape::ObjectArray { class, length } => {
                let slot = self.slot_by_array_class.get(class).unwrap_or_else(|| self.add_array_class(class));
                self.part.tally.object_arrays[slot as usize].1.add(length, Lengths::REFERENCE_PERIOD);
            }
        }
        self.part.tally.last_slot = Tally::NO_SLOT;
        self.part.tally.last_array = Some(shape);
    }

    fn class(&mut self, class: ClassDump) {
        self.part.field_count += class.fields.len() + class.statics.len();
        self.part.classes.push(class);
    }

    fn symbol(&mut self, id: Id, text: &[u8]) {
        self.part.symbols.push(id, text);
    }

    fn class_name(&mut self, serial: u32, class: Id, symbol: Id) {
        self.part.class_names.push((class, symbol));
        self.part.stacks.class_serials.push((serial, class));
    }

    fn root(&mut self, root: Root) {
        self.part.roots.push(root);
    }

    fn frame(&mut self, id: Id, frame: Frame) {
        self.part.stacks.frames.push((id, frame));
    }

    fn trace(&mut self, trace: Trace) {
        self.part.stacks.trace_entries += 1 + trace.frames.len();
        self.part.stacks.traces.push(trace);
    }

    fn boundary(&mut self, boundary: Boundary) {
        match boundary {
            Boundary::WholeDump { at } => {
                self.start_part();
                self.part.first_record = Some(at);
            }
            Boundary::Segment { at } => {
                self.part.first_record.get_or_insert(at);
                self.part.has_segments = true;
            }
            Boundary::End => {
                self.part.has_end = true;
                self.start_part();
                self.part.has_end = false;
            }
            Boundary::NextFile => self.start_part(),
        }
    }

    fn damage(&mut self, damage: Damage) {
        self.census.damage.push(damage);
    }
}
