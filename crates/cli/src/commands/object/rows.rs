//! An object's fields, elements and path as rows of tables.

use hg_protocol::{
    Column, Columns, FieldReport, Grouped, Look, Mention, ObjectReport, PathStep, Reachability, Value,
};

use crate::output::mention;

/// The object itself, its dominator, a field, an element or a step of its path.
pub(super) struct Part {
    kind: &'static str,
    field: FieldReport,
}

impl Columns for Part {
    type Sort = ();
    const COLUMNS: &[Column<Self, ()>] = &[
        Column::shown("Name", Look::Name, |part: &Self| Some(Value::text(&part.field.name))).saved(1, "name"),
        Column::shown("Declared in", Look::Text, |part: &Self| {
            Some(&part.field.declared_in).filter(|class| !class.is_empty()).map(|class| Value::Class(class))
        })
        .saved(2, "declared_in"),
        Column::shown("Value", Look::Text, |Part { field, .. }| {
            Some(
                field
                    .target
                    .as_ref()
                    .map_or(Value::text(&field.value), |target| Value::text(mention(target))),
            )
        }),
        Column::only_saved(0, "part", |part| Some(Value::text(part.kind))),
        Column::only_saved(3, "value", |part| Some(Value::text(&part.field.value))),
        Column::only_saved(4, "class", |part| Some(Value::Class(&part.field.target.as_ref()?.class))),
        Column::only_saved(5, "retained_bytes", |part| {
            part.field.target.as_ref()?.retained_bytes.map(Value::bytes)
        }),
    ];
}

impl Part {
    pub(super) fn all_of(report: &ObjectReport) -> Vec<Part> {
        let mut parts = vec![Part::of_object("object", report.summary.object.clone())];
        parts.extend(report.summary.dominator.clone().map(|object| Part::of_object("dominator", object)));
        parts.extend(report.fields.iter().map(|field| Part::of_field("field", field)));
        parts.extend(report.elements.iter().map(|element| Part::of_field("element", element)));
        parts.extend(report.path.iter().cloned().map(Part::of_step));
        parts
    }

    pub(super) fn of_field(kind: &'static str, field: &FieldReport) -> Part {
        Part { kind, field: field.clone() }
    }

    fn of_object(kind: &'static str, object: Mention) -> Part {
        let value = object.address.to_string();
        Part {
            kind,
            field: FieldReport {
                name: String::new(),
                declared_in: String::new(),
                value,
                target: Some(object),
            },
        }
    }

    fn of_step(PathStep { address, class, via, declared_in, .. }: PathStep) -> Part {
        let mut part =
            Part::of_object("path", Mention { address, class, value: String::new(), retained_bytes: None });
        part.field.name = via.unwrap_or_default();
        part.field.declared_in = declared_in.unwrap_or_default();
        part
    }
}

/// Like steps of a path, as down a linked list.
pub(super) struct StepRun {
    last: PathStep,
    steps: u64,
}

impl Columns for StepRun {
    type Sort = ();
    const COLUMNS: &[Column<Self, ()>] = &[
        Column::shown("Via", Look::Words, |run| Some(Value::text(run.via()))),
        Column::shown("Address", Look::Address, |run| Some(Value::Address(run.last.address))),
        Column::shown("Object", Look::Name, |StepRun { last, .. }| {
            Some(
                last.describes
                    .as_ref()
                    .map_or(Value::Class(&last.class), |name| Value::text(format!("class {name}"))),
            )
        }),
    ];
}

impl StepRun {
    pub(super) fn all_of(path: &[PathStep]) -> Vec<StepRun> {
        let runs = path.chunk_by(|a, b| (&a.via, &a.class, &a.describes) == (&b.via, &b.class, &b.describes));
        runs.map(|run| StepRun { last: run[run.len() - 1].clone(), steps: run.len() as u64 }).collect()
    }

    fn via(&self) -> String {
        let mut via = self.last.via.clone().unwrap_or_default();
        if self.last.strength != Reachability::Strong {
            via += &format!(" ({})", self.last.strength.keyword());
        }
        if self.steps > 1 {
            via += &format!(" × {}", Grouped(self.steps));
        }
        via
    }
}
