//! What to fix: suspects, all findings in one order, and what a fix would free.

use serde::{Deserialize, Serialize};

use crate::{Address, Bytes, Column, Columns, Finding, FindingKind, Look, Plural, Severity, Totals, Value};

/// What keeps more than a tenth of the live heap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suspect {
    pub summary: String,
    /// A field as `pkg.Class.FIELD`, or a thread and a frame.
    pub held_by: String,
    pub retained_bytes: u64,
    pub retained_objects: u64,
    /// More than one, where many of a class add up to it.
    pub instances: u64,
    pub class: String,
    /// Of several, the one that retains most.
    pub address: Address,
    /// The object below it in which the bytes pile up.
    pub contents: Address,
    pub soft_only: bool,
    pub path: Vec<String>,
}

impl Columns for Suspect {
    type Sort = ();
    const COLUMNS: &[Column<Self, ()>] = &[
        Column::only_saved(0, "held_by", |suspect| Some(Value::text(&suspect.held_by))),
        Column::only_saved(1, "retained_bytes", |suspect| Some(Value::bytes(suspect.retained_bytes))),
        Column::only_saved(2, "instances", |suspect| Some(Value::Count(suspect.instances))),
        Column::only_saved(3, "class", |suspect| Some(Value::Class(&suspect.class))),
        Column::only_saved(4, "address", |suspect| Some(Value::Address(suspect.address))),
        Column::only_saved(5, "summary", |suspect| Some(Value::text(&suspect.summary))),
    ];
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankedFinding {
    pub finding: Finding,
    /// What is at stake, if that can be told.
    pub bytes: Option<u64>,
    /// The [number](crate::ProcessSummary::number) of its process.
    pub process: Option<usize>,
    pub contents: Option<Address>,
    /// The collection or array that the objects are in, and whether that is a map.
    pub collection: Option<(Address, bool)>,
    /// The references whose cutting frees, or leaves only softly held, nine tenths of `bytes` or more.
    /// Empty if no such set was found.
    pub cuts: Vec<String>,
    /// The live heap, if `bytes` are a part of it.
    pub live_bytes: Option<u64>,
    /// From a root to the bytes.
    pub chain: Vec<ChainLink>,
    /// Some of the objects that it is about.
    pub objects: Vec<Address>,
    /// Where time is the evidence: the number of a process, and the title of its chart that shows it.
    pub chart: Option<(usize, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChainLink {
    pub text: String,
    /// It is the reference to fix.
    pub is_blamed: bool,
}

impl RankedFinding {
    /// Goes with [`Self::gain`].
    pub const CAVEAT: &str = "What soft references also hold is freed only when memory runs short";

    /// Its part of the live heap in hundredths, and in words.
    pub fn share(&self) -> Option<(u64, String)> {
        let (bytes, whole) = self.bytes.zip(self.live_bytes)?;
        let percent = ((u128::from(bytes) * 100 + u128::from(whole / 2)) / u128::from(whole.max(1))).min(100);
        let figure = if percent == 0 { "<1".into() } else { percent.to_string() };
        Some((percent as u64, format!("{figure}% of {}", Bytes(whole))))
    }

    /// What the fix would free, where that is proven and there is something to fix.
    pub fn gain(&self) -> Option<String> {
        let is_due = !self.cuts.is_empty() && self.finding.severity != Severity::Note;
        self.bytes.filter(|_| is_due).map(|bytes| format!("Frees about {}", Bytes(bytes)))
    }

    /// For the style sheet. `place` is its own among the findings.
    pub fn classes(&self, place: usize) -> String {
        format!("card is-{} lights-{place}", self.finding.severity.label().to_lowercase())
    }
}

impl From<Finding> for RankedFinding {
    fn from(finding: Finding) -> Self {
        RankedFinding {
            finding,
            bytes: None,
            process: None,
            contents: None,
            collection: None,
            cuts: Vec::new(),
            live_bytes: None,
            chain: Vec::new(),
            objects: Vec::new(),
            chart: None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    pub suspects: Vec<Suspect>,
    /// The gravest first.
    pub findings: Vec<RankedFinding>,
    /// The dump has been looked at. Until then the findings are those of the other files.
    pub covers_heap: bool,
    /// The earlier dump of the same process, if growth since then is in the findings.
    pub compared_with: Option<String>,
    /// What was asked for and could not be done.
    pub notes: Vec<String>,
    /// What logs and recordings show of the heap, or cannot, where that gave no finding.
    pub over_time: Option<String>,
    /// The dump is not of the process that the logs and recordings are of.
    pub is_of_other_process: bool,
    /// The numbers of the processes that the dump is known not to be of.
    pub other_processes: Vec<usize>,
    /// What the rules looked for in the dump.
    pub checked: Vec<String>,
    /// Damage may have cost the dump some objects.
    pub is_partial: bool,
}

type Section<'a> = (Option<String>, Vec<(usize, &'a RankedFinding)>);

impl Diagnosis {
    fn is_apart(&self, ranked: &RankedFinding) -> bool {
        ranked.process.is_some_and(|process| self.other_processes.contains(&process))
    }

    /// Whether nothing needs fixing, unless in another process.
    pub fn is_calm(&self) -> bool {
        self.findings.iter().all(|ranked| ranked.finding.severity == Severity::Note || self.is_apart(ranked))
    }

    /// The findings with their places: what needs fixing, and then those that fold away under a title.
    pub fn sections(&self) -> Vec<Section<'_>> {
        let mut sections = [Vec::new(), Vec::new(), Vec::new()];
        for (place, ranked) in self.findings.iter().enumerate() {
            let own = if self.is_apart(ranked) {
                2
            } else {
                usize::from(ranked.finding.severity == Severity::Note)
            };
            sections[own].push((place, ranked));
        }
        let [notes, apart] = [1, 2].map(|own| sections[own].len() as u64);
        let apart = format!("{} about another process than the dump’s", Plural(apart, "finding"));
        let titled = [None, Some(Plural(notes, "note").to_string()), Some(apart)].into_iter().zip(sections);
        titled.filter(|(_, findings)| !findings.is_empty()).collect()
    }

    /// Whether the dump was looked at, and neither damage nor wiping kept anything from the rules.
    fn sees_all(&self) -> bool {
        let is_unseen = |ranked: &RankedFinding| {
            matches!(ranked.finding.kind, FindingKind::WithoutPath | FindingKind::Wiped)
        };
        self.covers_heap && !self.is_partial && !self.findings.iter().any(is_unseen)
    }

    /// The headline of a dump in which nothing needs fixing.
    pub fn all_clear(&self) -> Option<&'static str> {
        (self.sees_all() && self.is_calm()).then_some("No fault found in this heap")
    }

    /// What to keep in mind about the findings, or about the lack of any.
    pub fn verdict(&self) -> String {
        match &self.over_time {
            _ if self.is_of_other_process => {
                format!(
                    "The dump is of another process than the other files, so their findings stand apart. {}",
                    self.caveat()
                )
            }
            Some(sentences) if self.findings.is_empty() && !self.covers_heap => sentences.clone(),
            Some(sentences) => format!("{sentences} {}", self.caveat()),
            None => self.caveat().into(),
        }
    }

    fn caveat(&self) -> &'static str {
        let is_calm = self.is_calm();
        let has = |kind| self.findings.iter().any(|ranked| ranked.finding.kind == kind);
        match (self.covers_heap, self.findings.is_empty()) {
            (true, _)
                if is_calm
                    && !self.is_partial
                    && has(FindingKind::Wiped)
                    && !has(FindingKind::WithoutPath) =>
            {
                "No fault was found, but without the dump's values not every check could be made."
            }
            (true, _) if is_calm && !self.sees_all() => {
                "Whether this heap has a fault cannot be told, since the dump does not show all of it."
            }
            (true, _) if self.compared_with.is_some() && is_calm => {
                "No field has grown much since the earlier dump of this process."
            }
            (true, _) if self.compared_with.is_some() => "Growth is since the earlier dump of this process.",
            (true, true) => {
                "Nothing stands out: no field keeps a tenth of the live heap, and no known pattern shows. To \
                 find slow growth, compare two dumps."
            }
            (true, false) if is_calm => {
                "None of this looks like a fault. One dump shows size, not growth: to see what grows, add \
                 a later one."
            }
            (true, false) => "One dump shows size, not growth. To see what grows, add a later one.",
            (false, true) => "Nothing stands out in these files.",
            (false, false) => "To see which field holds the heap, add a heap dump.",
        }
    }
}

/// The heap as it would be if some references were null.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WhatIf {
    pub references: u64,
    /// What would have no strong or soft path left.
    pub freed: Totals,
    /// What would be left to soft references.
    pub softened: Totals,
    /// The largest parts of what is freed.
    pub classes: Vec<FreedClass>,
    /// How many of the references lead to an object that stays, and the largest few of those.
    pub still_held_count: u64,
    pub still_held: Vec<StillHeld>,
    pub notes: Vec<String>,
}

impl WhatIf {
    pub fn summary(&self) -> String {
        let Totals { instances, shallow_bytes } = self.freed;
        let references = Plural(self.references, "reference");
        let freed = match instances {
            0 => format!("Cutting {references} would free nothing."),
            _ => format!(
                "Cutting {references} would free {} ({}) in {}.",
                Bytes(shallow_bytes),
                Plural(shallow_bytes, "byte"),
                Plural(instances, "object")
            ),
        };
        match self.softened.shallow_bytes {
            0 => freed,
            bytes if bytes > shallow_bytes => format!(
                "Cutting {references} would leave {} to soft references, which the JVM clears before it \
                 runs out. {} would be freed at once.",
                Bytes(bytes),
                Bytes(shallow_bytes)
            ),
            bytes => format!("{freed} {} would be left to soft references.", Bytes(bytes)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FreedClass {
    pub name: String,
    pub instances: u64,
    pub shallow_bytes: u64,
}

impl Columns for FreedClass {
    type Sort = ();
    const COLUMNS: &[Column<Self, ()>] = &[
        Column::shown("Class", Look::Name, |class| Some(Value::Class(&class.name))),
        Column::shown("Instances", Look::Figure, |class| Some(Value::Count(class.instances))),
        Column::shown("Freed", Look::Figure, |class| Some(Value::bytes(class.shallow_bytes))),
    ];
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StillHeld {
    pub address: Address,
    pub class: String,
    pub path: Vec<String>,
    /// The reference that now holds it, to cut next.
    pub cut: Option<String>,
}
