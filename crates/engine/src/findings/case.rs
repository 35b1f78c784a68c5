//! What the rules of a verdict can ask about a dump.

use std::cell::RefCell;

use hg_analysis::{Author, Contents, Survey};
use hg_heap::{ClassId, Linked, ObjectId, Reader, StackFrame, Thread, Wiping};
use hg_hprof::Value;
use hg_protocol::{Evidence, Grouped};

use super::Baseline;
use crate::base::catalog::Catalog;
use crate::base::error::Error;
use crate::dump::Dump;
use crate::words::holders::{simple, thread_name};

const TEXT_UNITS: u32 = 160;

/// One dump, as the rules see it. A read that fails gives nothing, so that rules need not handle errors.
/// [`Case::finish`] reports it.
pub(super) struct Case<'a> {
    pub(super) dump: &'a Dump,
    /// Names, addresses and retained sizes.
    pub(super) catalog: Catalog<'a>,
    /// Classes, references and threads.
    pub(super) linked: Linked<'a>,
    /// Dominators, paths and piles.
    pub(super) survey: Survey<'a>,
    pub(super) baseline: Option<Baseline<'a>>,
    pub(super) wiping: Wiping,
    /// The thread whose allocation made the JVM write the dump.
    pub(super) struck: Option<Thread>,
    reader: RefCell<Reader<'a>>,
    failure: RefCell<Option<Error>>,
}

impl<'a> Case<'a> {
    pub(super) fn new(
        dump: &'a Dump,
        catalog: Catalog<'a>,
        survey: Survey<'a>,
        reader: Reader<'a>,
        baseline: Option<Baseline<'a>>,
    ) -> Case<'a> {
        let linked = survey.linked;
        let is_struck = |thread: &Thread| {
            let innermost = linked.heap.frames(thread.trace).first();
            innermost.is_some_and(|frame| frame.method == "java.lang.OutOfMemoryError.<init>")
        };
        let case = Case {
            dump,
            catalog,
            linked,
            survey,
            baseline,
            wiping: Wiping::default(),
            struck: linked.links.threads().iter().copied().find(is_struck),
            reader: RefCell::new(reader),
            failure: RefCell::default(),
        };
        Case { wiping: case.read(|reader| reader.wiping()).unwrap_or_default(), ..case }
    }

    pub(super) fn finish(&self) -> Result<(), Error> {
        self.failure.take().map_or(Ok(()), Err)
    }

    pub(super) fn checked<T>(&self, outcome: Result<T, impl Into<Error>>) -> Option<T> {
        outcome.map_err(|error| self.failure.replace(Some(error.into()))).ok()
    }

    pub(super) fn read<T, E: Into<Error>>(
        &self,
        read: impl FnOnce(&mut Reader<'a>) -> Result<T, E>,
    ) -> Option<T> {
        self.checked(read(&mut self.reader.borrow_mut()))
    }

    /// As in `limits.max|maximum`: all steps but the last are references.
    fn value(&self, object: ObjectId, path: &str) -> Option<Value> {
        let (owner, names) = match path.rsplit_once('.') {
            Some((steps, names)) => (self.linked.follow(object, steps)?, names),
            None => (object, path),
        };
        let is_blank = |name, value: Value| {
            !matches!(value, Value::Reference(_))
                && self.linked.heap.is_blanked(self.linked.index.class(owner), name)
        };
        names.split('|').find_map(|name| {
            self.read(|reader| reader.field(owner, name))?.filter(|&value| !is_blank(name, value))
        })
    }

    /// A primitive, or the number in a box or an atomic. Nothing, if the dump's numbers were wiped.
    pub(super) fn number(&self, object: ObjectId, path: &str) -> Option<i64> {
        self.unboxed(self.value(object, path)?)
    }

    pub(super) fn unboxed(&self, value: Value) -> Option<i64> {
        let number = value.integer().or_else(|| self.value(self.catalog.target(value)?, "value")?.integer());
        number.filter(|_| !self.wiping.numbers)
    }

    pub(super) fn is_true(&self, object: ObjectId, path: &str) -> bool {
        self.value(object, path) == Some(Value::Boolean(true))
    }

    pub(super) fn shows_text(&self) -> bool {
        !self.dump.hides_values && !self.wiping.text
    }

    /// The start of a string. It is the application's data, so there is none while values are hidden.
    pub(super) fn string(&self, string: ObjectId) -> Option<String> {
        let is_readable = self.shows_text() && self.is(string, "java.lang.String");
        let text = self.read(|reader| reader.string(string, TEXT_UNITS)).flatten().filter(|_| is_readable)?;
        let words = text.lossy().replace('`', "'").split_whitespace().collect::<Vec<_>>().join(" ");
        Some(words + if text.is_cut { "…" } else { "" })
    }

    pub(super) fn text(&self, object: ObjectId, path: &str) -> Option<String> {
        self.string(self.linked.follow(object, path)?)
    }

    /// The name of the enum constant in a field.
    pub(super) fn constant(&self, object: ObjectId, path: &str) -> Option<String> {
        let constant = self.linked.follow(object, path)?;
        self.read(|reader| reader.name(constant))?
    }

    pub(super) fn thread_name(&self, thread: ObjectId) -> String {
        self.read(|reader| thread_name(self.catalog, reader, thread)).unwrap_or_default().replace('`', "'")
    }

    /// Whether the name of its class or a superclass ends so. That holds for a shaded copy too.
    pub(super) fn is(&self, object: ObjectId, ending: &str) -> bool {
        self.extends(self.linked.index.class(object), ending)
    }

    fn extends(&self, class: ClassId, ending: &str) -> bool {
        self.linked.heap.classes.lineage(class).any(|class| class.name.ends_with(ending))
    }

    /// The classes that have instances, and pass [`Case::is`] for one of the endings.
    pub(super) fn classes(&self, endings: &[&str]) -> Vec<ClassId> {
        let heap = self.linked.heap;
        let present =
            heap.classes.iter().map(|(class, _)| class).filter(|&class| heap.row(class).instances > 0);
        present.filter(|&class| endings.iter().any(|ending| self.extends(class, ending))).collect()
    }

    pub(super) fn instances(&self, endings: &[&str]) -> Vec<ObjectId> {
        let classes = Some(self.classes(endings)).filter(|classes| !classes.is_empty());
        let list = |classes: Vec<ClassId>| {
            self.checked(self.linked.index.list(self.linked.heap, &[&classes], u64::MAX))
        };
        classes.and_then(list).and_then(|mut lists| lists.pop()).unwrap_or_default()
    }

    pub(super) fn frames(&self, thread: ObjectId) -> impl Iterator<Item = &'a StackFrame> + Clone + use<'a> {
        let trace = self.linked.links.thread(thread).and_then(|thread| thread.trace);
        self.linked.heap.frames(trace).iter().map(|frame| &**frame)
    }

    pub(super) fn author_of(&self, frame: &StackFrame) -> Author {
        self.survey.namer.authors.of_frame(self.linked, frame)
    }

    /// The innermost frame of the application's own code.
    pub(super) fn own_frame(&self, thread: ObjectId) -> Option<&'a StackFrame> {
        self.frames(thread).find(|frame| self.author_of(frame) == Author::Own)
    }

    pub(super) fn evidence(&self, object: ObjectId) -> Option<Evidence> {
        Some(Evidence::Object(self.catalog.address(object)))
    }

    pub(super) fn contents(&self, object: ObjectId) -> Option<Contents> {
        self.read(|reader| self.survey.contents(reader, object))?
    }

    /// `(85% of the live heap)`
    pub(super) fn share(&self, bytes: u64) -> String {
        let whole = u128::from(self.linked.live_bytes().max(1));
        match (u128::from(bytes) * 100 + whole / 2) / whole {
            0 => "(under 1% of the live heap)".into(),
            percent => format!("({}% of the live heap)", percent.min(100)),
        }
    }

    pub(super) fn simple_name(&self, class: ClassId) -> String {
        simple(&self.linked.heap.classes[class].name)
    }

    /// "2,000 `Session`"
    pub(super) fn elements(&self, contents: &Contents) -> String {
        let noun = if contents.is_map { "entries" } else { "elements" };
        let what = match (contents.class.map(|class| self.simple_name(class)), contents.usual_count()) {
            (None, _) => noun.into(),
            (Some(class), _) if contents.others == 0 => format!("`{class}`"),
            (Some(class), Some(count)) => format!("{noun} ({} are `{class}`)", Grouped(count)),
            (Some(class), None) => format!("{noun} (most are `{class}`)"),
        };
        let is_telling = |&class: &ClassId| {
            self.survey.namer.authors.of_class(class) != Author::Platform && Some(class) != contents.class
        };
        let keys = contents
            .key_class
            .filter(is_telling)
            .map(|class| format!(" keyed by `{}`", self.simple_name(class)));
        let least = if contents.is_at_least { "at least " } else { "" };
        format!("{least}{} {what}{}", Grouped(contents.count), keys.unwrap_or_default())
    }

    /// "a HashMap of 2,000 `Session`"
    pub(super) fn describe(&self, object: ObjectId) -> String {
        self.described(object, self.contents(object).as_ref())
    }

    pub(super) fn described(&self, object: ObjectId, contents: Option<&Contents>) -> String {
        let name = &self.linked.class(object).name;
        let simple = simple(name);
        let article = if simple.starts_with(['A', 'E', 'I', 'O', 'i']) || simple.starts_with("Un") {
            "an"
        } else {
            "a"
        };
        // The platform's collections are plain words, and other names are set as code.
        let class = if name.starts_with("java.util.") && !name.contains('$') {
            simple
        } else {
            format!("`{simple}`")
        };
        match (contents, self.linked.index.length(self.linked.heap, object)) {
            (Some(links), _) if links.sample.first().is_some_and(|first| first.value == Some(object)) => {
                format!("a chain of {}", self.elements(links))
            }
            (Some(contents), _) => format!("{article} {class} of {}", self.elements(contents)),
            (None, Some(length)) => format!("{article} {class} of length {}", Grouped(length.into())),
            (None, None) => format!("{article} {class}"),
        }
    }
}
