//! Readings of memory over time, as tables.

use std::borrow::Cow;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::{Collection, Column, Columns, Figure, Look, Moment, Reading, Value};

/// Figures that are listed together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Series {
    Metaspace,
    Heap,
    CodeCache,
    Classes,
    Native,
    Collections,
}

impl Series {
    pub const ALL: [Series; 6] =
        [Self::Metaspace, Self::Heap, Self::CodeCache, Self::Classes, Self::Native, Self::Collections];

    pub fn keyword(self) -> &'static str {
        ["metaspace", "heap", "code_cache", "classes", "native_memory", "collections"][self as usize]
    }

    /// With their keys in JSON and CSV.
    pub fn figures(self) -> &'static [(&'static str, Figure)] {
        use Figure::*;
        match self {
            Series::Metaspace => &[
                ("used", MetaspaceUsed),
                ("committed", MetaspaceCommitted),
                ("reserved", MetaspaceReserved),
                ("class_used", ClassSpaceUsed),
                ("class_committed", ClassSpaceCommitted),
                ("class_reserved", ClassSpaceReserved),
            ],
            Series::Heap => &[("used", HeapUsed), ("committed", HeapCommitted)],
            Series::CodeCache => &[("used", CodeUsed), ("reserved", CodeReserved)],
            Series::Classes => &[("classes", Classes), ("unloaded", UnloadedClasses)],
            Series::Native => &[("committed", NativeCommitted), ("reserved", NativeReserved)],
            Series::Collections => &[("pause_micros", PauseMicros)],
        }
    }

    pub fn has(self, reading: &Reading) -> bool {
        match self {
            Series::Collections => reading.collection.is_some() && reading.moment == Moment::After,
            _ => self.figures().iter().any(|&(_, figure)| reading.get(figure).is_some()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub series: Series,
    /// Counted from 1, and rising with each restart.
    pub run: u32,
    pub file: Rc<str>,
    /// Its time counts from the start of its run.
    pub reading: Reading,
}

/// A series' table has these, and a column for each of its [figures](Series::figures).
impl Columns for Sample {
    type Sort = ();
    const COLUMNS: &[Column<Self, ()>] = &[
        Column::shown("Run", Look::Number, |sample: &Self| Some(Value::Id(sample.run.into())))
            .saved(0, "run"),
        Column::shown("Seconds", Look::Figure, |sample: &Self| sample.reading.seconds().map(Value::Seconds))
            .saved(1, "seconds"),
        Column::shown("When", Look::Words, |sample| sample.when_in_words().map(Value::text)),
        Column::shown("File", Look::Text, |sample| sample.file.rsplit(['/', '\\']).next().map(Value::text)),
        Column::only_saved(2, "when", |sample| sample.when().map(Value::text)),
    ];
}

impl Sample {
    /// One for each of its series' figures.
    pub fn values(&self) -> impl Iterator<Item = Option<Value<'static>>> {
        let is_bytes = !matches!(self.series, Series::Classes | Series::Collections);
        let value = if is_bytes { Value::bytes } else { Value::Count };
        self.series.figures().iter().map(move |&(_, figure)| self.reading.get(figure).map(value))
    }

    fn collection(&self) -> Option<Collection> {
        self.reading.collection.filter(|_| self.series == Series::Collections)
    }

    fn when(&self) -> Option<&'static str> {
        self.collection().map(Collection::keyword).or(self.reading.moment.keyword())
    }

    fn when_in_words(&self) -> Option<String> {
        let cause = self.collection().and(self.reading.cause).map(|cause| format!(", for {}", cause.name()));
        Some(self.when()?.replace("_gc", " GC") + &cause.unwrap_or_default())
    }

    fn figure_rows(&self) -> impl Iterator<Item = SampleFigure> {
        self.series.figures().iter().filter_map(|&(name, figure)| {
            Some(SampleFigure {
                value: self.reading.get(figure)?,
                series: self.series.keyword(),
                run: self.run,
                seconds: self.reading.seconds(),
                when: self.when(),
                gc_id: self.reading.gc_id,
                name: name.into(),
                file: Some(self.file.clone()),
            })
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ObjectCount {
    pub seconds: Option<f64>,
    pub gc_id: Option<u32>,
    pub class: Rc<str>,
    pub instances: u64,
    pub shallow_bytes: u64,
    pub run: u32,
    /// Numbers the moments of counting, from 1.
    pub count: u32,
}

impl Columns for ObjectCount {
    type Sort = ();
    const COLUMNS: &[Column<Self, ()>] = &[
        Column::shown("Class", Look::Name, |count| Some(Value::Class(&count.class))),
        Column::shown("Instances", Look::Figure, |count| Some(Value::Count(count.instances))),
        Column::shown("Bytes", Look::Figure, |count| Some(Value::bytes(count.shallow_bytes))),
    ];
}

impl ObjectCount {
    fn figure_rows(&self) -> [SampleFigure; 2] {
        [("instances", self.instances), ("shallow_bytes", self.shallow_bytes)].map(|(name, value)| {
            SampleFigure {
                value,
                series: "object_counts",
                run: self.run,
                seconds: self.seconds,
                when: None,
                gc_id: self.gc_id,
                name: format!("{} {name}", self.class).into(),
                file: None,
            }
        })
    }
}

/// A row of the one table that can hold any series.
pub struct SampleFigure {
    series: &'static str,
    run: u32,
    seconds: Option<f64>,
    when: Option<&'static str>,
    gc_id: Option<u32>,
    name: Cow<'static, str>,
    value: u64,
    file: Option<Rc<str>>,
}

impl Columns for SampleFigure {
    type Sort = ();
    const COLUMNS: &[Column<Self, ()>] = &[
        Column::only_saved(0, "series", |row| Some(Value::text(row.series))),
        Column::only_saved(1, "run", |row| Some(Value::Id(row.run.into()))),
        Column::only_saved(2, "seconds", |row| row.seconds.map(Value::Seconds)),
        Column::only_saved(3, "when", |row| row.when.map(Value::text)),
        Column::only_saved(4, "gc_id", |row| Some(Value::Id(row.gc_id?.into()))),
        Column::only_saved(5, "figure", |row| Some(Value::text(&*row.name))),
        Column::only_saved(6, "value", |row| Some(Value::Count(row.value))),
        Column::only_saved(7, "file", |row| row.file.as_deref().map(Value::text)),
    ];
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Samples {
    pub series: Vec<(Series, Vec<Sample>)>,
    pub object_counts: Vec<ObjectCount>,
    /// Some series has more samples than were asked for.
    pub is_thinned: bool,
}

impl Samples {
    pub fn figure_rows(&self) -> impl Iterator<Item = SampleFigure> {
        let series = self.series.iter().flat_map(|(_, own)| own).flat_map(Sample::figure_rows);
        series.chain(self.object_counts.iter().flat_map(ObjectCount::figure_rows))
    }

    pub fn last_count(&self) -> &[ObjectCount] {
        self.object_counts.chunk_by(|a, b| a.count == b.count).next_back().unwrap_or_default()
    }
}
