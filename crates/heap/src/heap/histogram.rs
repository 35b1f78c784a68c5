//! The instances and bytes of each class, and what makes those figures estimates.

use hg_hprof::ValueType;
use hg_protocol::{Layout, LayoutBasis, Plural, Problem};

use super::{Form, Heap};
use crate::classes::{ClassId, NAMELESS, OBJECT, android};
use crate::count::STACK_CHUNK;
use crate::sizes::{Caveat, total_array_bytes};

/// A line of the histogram.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Row {
    pub instances: u64,
    pub bytes: u64,
    pub caveat: Option<Caveat>,
}

impl Row {
    pub fn plus(self, other: Row) -> Row {
        Row {
            instances: self.instances + other.instances,
            bytes: self.bytes.saturating_add(other.bytes),
            caveat: self.caveat.or(other.caveat.filter(|_| other.instances > 0)),
        }
    }
}

impl Heap {
    pub(super) fn add_up_rows(&mut self) {
        let mut rows = std::mem::take(&mut self.row_by_class);
        let classes = &self.classes;
        let tally = &self.tally;
        let mut add = |class: ClassId, instances: u64, bytes: u64| {
            let row = &mut rows[class.index()];
            row.instances += instances;
            row.bytes = row.bytes.saturating_add(bytes);
        };
        for (instances, &class) in tally.instances.iter().zip(&classes.of_instances) {
            if self.form_by_class[class.index()] == Form::StackChunk {
                for (&words, &count) in &tally.chunks_by_stack_words {
                    add(class, count, count.saturating_mul(self.object_bytes(class, words)));
                }
            } else if self.form_by_class[class.index()] == Form::InlineString {
                let empty = self.instance_bytes_by_class[class.index()];
                let texts = &tally.invented.texts;
                let padded = total_array_bytes(Layout { array_header: 0, ..self.layout() }, 1, texts);
                add(class, instances.count, instances.count.saturating_mul(empty).saturating_add(padded));
            } else {
                add(
                    class,
                    instances.count,
                    instances.count.saturating_mul(self.instance_bytes_by_class[class.index()]),
                );
            }
        }
        let object_arrays = tally.object_arrays.iter().map(|entry| (&entry.1, ValueType::Reference));
        let primitive_arrays = tally.primitive_arrays.iter().zip(ValueType::PRIMITIVES);
        let array_classes = classes.of_object_arrays.iter().chain(&classes.of_primitive_arrays);
        for ((lengths, element), &class) in object_arrays.chain(primitive_arrays).zip(array_classes) {
            add(class, lengths.count(), total_array_bytes(self.layout(), self.rules.width(element), lengths));
        }
        for (class, _) in classes.iter().filter(|(_, class)| class.object.is_some()) {
            add(classes.of_class_objects, 1, self.object_bytes(classes.of_class_objects, class.0 + 1));
        }

        let is_stated = android::lists_own_fields(&classes[classes.of_class_objects]);
        rows[classes.of_class_objects.index()].caveat = (!is_stated).then_some(Caveat::ClassObjects);
        if let Some(chunk) =
            classes.boot(STACK_CHUNK).filter(|chunk| self.form_by_class[chunk.index()] != Form::StackChunk)
        {
            rows[chunk.index()].caveat = Some(Caveat::StackChunks);
        }
        let class_class = &classes[classes.of_class_objects];
        let is_before_modules = class_class.declares("cachedConstructor") && !class_class.declares("module");
        if let Some(object) =
            classes.boot(OBJECT).filter(|_| is_before_modules && self.inference.ids_are_addresses)
        {
            rows[object.index()].caveat = Some(Caveat::DeletedHandle);
        }
        if self.may_hold_fillers() {
            rows[classes.of_primitive_arrays[ValueType::Int.primitive_index()].index()].caveat =
                Some(Caveat::Fillers);
        }
        self.row_by_class = rows;
    }

    /// Whether the collector's filler objects may be among the `int[]`s. ZGC and Shenandoah dump by following
    /// references, so out of address order, and meet none.
    fn may_hold_fillers(&self) -> bool {
        let instances: u64 = self.tally.instances.iter().map(|instances| instances.count).sum();
        let has_filler_class = ["jdk.internal.vm.FillerElement[]", "jdk.internal.vm.FillerArray"]
            .iter()
            .any(|name| self.classes.boot(name).is_some());
        has_filler_class && self.tally.descents * 100 < instances
    }

    /// Whether some objects' references cannot be read, for want of their classes' records.
    pub fn lacks_fields(&self) -> bool {
        let lacks = |row: &Row| matches!(row.caveat, Some(Caveat::NoRecord | Caveat::WrongFields));
        self.row_by_class.iter().any(lacks)
    }

    pub(crate) fn has_known_fields(&self, class: ClassId) -> bool {
        self.row(class).caveat != Some(Caveat::WrongFields)
    }

    pub fn row(&self, class: ClassId) -> Row {
        self.row_by_class[class.index()]
    }

    /// The sum of some classes' rows, with the first caveat among those that have instances.
    pub fn total(&self, classes: impl IntoIterator<Item = ClassId>) -> Row {
        classes.into_iter().map(|class| self.row(class)).fold(Row::default(), Row::plus)
    }

    #[inline(never)]
    pub fn grand_total(&self) -> Row {
        self.total(self.classes.iter().map(|(class, _)| class))
    }

    /// What makes this dump's figures less than exact, beyond damage to the file.
    pub fn problems(&self) -> Vec<Problem> {
        let mut messages = Vec::new();
        for (caveat, what) in [
            (Caveat::NoRecord, "whose class or superclass has no record in the dump"),
            (Caveat::WrongFields, "whose fields do not match their class's record"),
        ] {
            let rows = self.row_by_class.iter().filter(|row| row.caveat == Some(caveat));
            let classes = rows.clone().count() as u64;
            let objects = rows.map(|row| row.instances).sum();
            if classes > 0 {
                let objects = Plural(objects, "object");
                let classes = Plural(classes, "class");
                messages.push(format!("Sizes are estimates for {objects}, in {classes}, {what}."));
            }
        }
        let nameless = self.classes.iter().filter(|(_, class)| class.name.starts_with(NAMELESS)).count();
        if nameless > 0 {
            messages.push(format!("The dump gives no name for {}.", Plural(nameless as u64, "class")));
        }
        if self.layout_basis() == LayoutBasis::Assumed {
            messages.push(format!(
                "The ids in this dump are not addresses that any layout fits, so sizes come from the \
                 formula for {}. Override the layout if the JVM used another.",
                self.layout()
            ));
        }
        messages.into_iter().map(Problem::new).collect()
    }
}
