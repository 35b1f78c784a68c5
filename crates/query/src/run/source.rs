//! Finds the objects that `FROM` stands for.

use std::ops::Range;
use std::sync::Arc;

use hg_graph::{Node, push};
use hg_heap::{ClassId, Linked, ObjectId};
use hg_protocol::{Address, Plural, QueryFault};

use super::Names;
use super::feed::records;
use crate::check::Checker;
use crate::eval::{Batch, Evaluator, Row, Tables};
use crate::failure::{Failure, fault};
use crate::pattern::too_slow;
use crate::syntax::{Candidates, Expr, From, Kind, Source, Span};
use crate::value::{Series, Value};
use crate::vocabulary::nearest;

/// With the classes whose fields the query may name. `None` allows those of any class.
type Found = (Candidates, Option<Vec<ClassId>>);

impl Evaluator<'_> {
    /// Looks the source up, unless it depends on an outer row. Returns the classes whose fields may be named.
    pub(super) async fn find_source(
        &mut self,
        from: &mut From,
        names: Names<'_>,
    ) -> Result<Option<Vec<ClassId>>, Failure> {
        let Linked { heap, index, .. } = self.reader.linked;
        if let Source::Expression(expr) = &mut from.source {
            Box::pin(self.prepare_within(expr, names)).await?;
            let Names { captured, parts } = names;
            Checker { classes: &heap.classes, own: None, alias: None, captured, parts }.source(expr)?;
            if expr.parts().any(|part| matches!(part.kind, Kind::Captured(_))) {
                let message =
                    "A source that depends on an outer row gives objects, not classes. Write FROM OBJECTS.";
                let is_of_objects = from.takes_objects && !from.takes_subclasses;
                return if is_of_objects {
                    Ok(None)
                } else {
                    Err(fault(from.span.0.clone(), message).into())
                };
            }
        }
        let (mut candidates, classes) = self.candidates(from).await?;
        // Each outer row goes over them anew.
        if let Candidates::Instances(is_chosen) = &candidates
            && !names.captured.is_empty()
        {
            let mut objects = Vec::new();
            let mut chosen =
                (0..index.objects()).map(Node).filter(|&object| is_chosen[index.class(object).index()]);
            chosen.try_for_each(|object| push(&mut objects, object))?;
            candidates = Candidates::Listed(objects);
        }
        from.source = Source::Found(Arc::new(candidates));
        Ok(classes)
    }

    async fn candidates(&mut self, from: &From) -> Result<Found, Failure> {
        let linked @ Linked { heap, index, .. } = self.reader.linked;
        let span = from.span.0.clone();
        let objects = match &from.source {
            Source::Class(name) => return Ok(self.of_named(from, name)?),
            Source::Pattern(pattern) => {
                let mut classes = Vec::new();
                for (id, class) in heap.classes.iter() {
                    classes.extend(
                        pattern.0.is_match(&*class.name).map_err(|_| too_slow(span.clone()))?.then_some(id),
                    );
                }
                self.notes.extend(
                    classes
                        .is_empty()
                        .then(|| "No class has a name that the pattern matches from start to end.".into()),
                );
                return Ok(self.of_class_ids(from, classes));
            }
            Source::Objects(named) => {
                let absent = |name: &Value| {
                    let message = match *name {
                        Value::Address(address) => {
                            format!("No object is at {} in this dump.", Address(address))
                        }
                        _ => format!(
                            "No object has the id {} in this dump.",
                            name.plain_text().unwrap_or_default()
                        ),
                    };
                    fault(span.clone(), message)
                };
                named
                    .iter()
                    .map(|name| self.object_named_by(name).ok_or_else(|| absent(name)))
                    .collect::<Result<_, _>>()?
            }
            Source::Expression(expr) => match self.evaluated_source(expr).await? {
                Candidates::Listed(objects) => objects,
                others => return Ok((others, None)),
            },
            Source::Faulty(fault) => return Err(fault.clone().into()),
            Source::Found(_) => Vec::new(),
        };
        // MAT refuses what is no class here, so taking it as an object changes no query's meaning.
        let classes: Option<Vec<ClassId>> =
            objects.iter().map(|&object| index.described_class(object)).collect();
        Ok(match classes.filter(|_| !from.takes_objects || from.takes_subclasses) {
            Some(classes) => self.of_class_ids(from, classes),
            None => {
                let classes = nameable(linked, objects.iter().map(|&object| index.class(object)));
                (Candidates::Listed(objects), classes)
            }
        })
    }

    async fn evaluated_source(&mut self, expr: &Expr) -> Result<Candidates, Failure> {
        let Series { values, is_secret } =
            self.series(expr, Batch { rows: &[Row::default()], tables: &Tables::default() }).await?;
        if let [Value::List(objects)] = &values[..] {
            return Ok(Candidates::Listed(objects.to_vec()));
        }
        let (values, _) = records(&values, self.reader.linked.index, expr)?;
        let objects: Option<Vec<ObjectId>> = values.iter().map(Value::object).collect();
        Ok(objects
            .map_or_else(|| Candidates::Values(Arc::new(Series { values, is_secret })), Candidates::Listed))
    }

    /// For `IMPLEMENTS`: whether each class is assignable to the type.
    pub(super) fn assignable_to(&mut self, name: &str, span: Range<usize>) -> Result<Vec<bool>, QueryFault> {
        let source = Source::Class(name.into());
        let from =
            From { takes_objects: false, takes_subclasses: true, source, span: Span(span), alias: None };
        Ok(match self.of_named(&from, name)?.0 {
            Candidates::Instances(is_chosen) => is_chosen,
            _ => Vec::new(),
        })
    }

    fn of_named(&mut self, from: &From, name: &str) -> Result<Found, QueryFault> {
        let classes = &self.reader.linked.heap.classes;
        let named = classes.named(name);
        if !named.is_empty() {
            return Ok(self.of_class_ids(from, named.to_vec()));
        } else if !classes.named(name.trim_end_matches("[]")).is_empty()
            || !self.types.members(name, None).classes.is_empty()
        {
            // The JVM makes an array class only when it needs one.
            let members =
                if from.takes_subclasses { self.types.members(name, None).classes } else { Vec::new() };
            return Ok(self.of_class_ids(&From { takes_subclasses: false, ..from.clone() }, members));
        }
        let suggestion = self.reader.linked.heap.near_name(name).map(String::from).or_else(|| {
            let simple = nearest(name, classes.iter().map(|(_, class)| class.simple_name()));
            let full = nearest(name, classes.iter().map(|(_, class)| &*class.name));
            full.or_else(|| Some(self.reader.linked.heap.near_name(&simple?)?.into()))
        });
        Err(QueryFault {
            suggestion,
            ..fault(from.span.0.clone(), format!("No class {name} is in the dump."))
        })
    }

    fn of_class_ids(&mut self, from: &From, classes: Vec<ClassId>) -> Found {
        let linked @ Linked { heap, .. } = self.reader.linked;
        let mut is_chosen = vec![false; heap.classes.iter().len()];
        classes.iter().for_each(|class| is_chosen[class.index()] = true);
        if from.takes_subclasses {
            // Each class comes after its superclass.
            for (id, class) in heap.classes.iter() {
                is_chosen[id.index()] |=
                    class.superclass.is_some_and(|superclass| is_chosen[superclass.index()]);
            }
            let mut undecided = 0;
            for class in classes.iter().map(|&class| &heap.classes[class]) {
                let members = self.types.members(&class.name, Some(class.loader));
                members.classes.iter().for_each(|member| is_chosen[member.index()] = true);
                undecided = undecided.max(members.undecided);
            }
            self.notes.extend((undecided > 0).then(|| {
                format!(
                    "The query may name an interface, and the interfaces of {} are unknown, so objects \
                     may be missing. Add the output of `jcmd PID VM.class_hierarchy -i`.",
                    Plural(undecided as u64, "class")
                )
            }));
        }
        let chosen = heap.classes.iter().map(|(id, _)| id).filter(|id| is_chosen[id.index()]);
        if from.takes_objects {
            return (Candidates::Listed(chosen.filter_map(|id| linked.class_object(id)).collect()), None);
        }
        let classes = nameable(linked, chosen);
        (Candidates::Instances(is_chosen), classes)
    }
}

/// Each of the classes once. It is `None` if class objects are among them, since those have any class's
/// statics.
pub(crate) fn nameable(
    Linked { heap, .. }: Linked,
    classes: impl Iterator<Item = ClassId>,
) -> Option<Vec<ClassId>> {
    let mut is_seen = vec![false; heap.classes.iter().len()];
    let classes: Vec<ClassId> =
        classes.filter(|class| !std::mem::replace(&mut is_seen[class.index()], true)).collect();
    let has_class_objects = classes.iter().any(|&class| &*heap.classes[class].name == "java.lang.Class");
    (!classes.is_empty() && !has_class_objects).then_some(classes)
}
