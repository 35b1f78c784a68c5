//! The lists of objects that an object refers to, is referred to by or dominates, or that a class has.

use std::sync::Arc;

use foldhash::HashMap;
use hg_graph::{Bits, Node, OutOfMemory, Ticker, push};
use hg_heap::{Linked, ObjectId};

use super::{Evaluator, objects};
use crate::failure::Failure;
use crate::value::Value;
use crate::vocabulary::Relation;

/// What an object refers to, perhaps with repeats. As in MAT, that includes its class.
fn outbounds(linked: Linked, object: ObjectId) -> impl Iterator<Item = ObjectId> {
    linked
        .class_object(linked.index.class(object))
        .into_iter()
        .chain(linked.links.graph.edges(object).map(|edge| edge.target))
}

impl Evaluator<'_> {
    pub(super) async fn related(
        &mut self,
        relation: Relation,
        values: &[Value],
    ) -> Result<Vec<Value>, Failure> {
        let linked = self.reader.linked;
        let mut asked = Bits::new(linked.index.objects() as usize)?;
        let mut pairs = Vec::new();
        for (_, object) in
            objects(values).filter(|&(_, object)| asked.insert(object) && relation == Relation::Outbounds)
        {
            outbounds(linked, object).try_for_each(|target| push(&mut pairs, (object, target)))?;
        }
        if relation != Relation::Outbounds && objects(values).next().is_some() {
            self.has_scanned = true;
            self.scan_inverse(relation, &asked, &mut pairs).await?;
        }
        pairs.sort_unstable();
        pairs.dedup();
        let lists = pairs
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| (same[0].0, same.iter().map(|pair| pair.1).collect()));
        let lists: HashMap<_, _> = lists.collect();
        let empty: Arc<[ObjectId]> = Arc::default();
        let list = |object| Value::List(lists.get(&object).unwrap_or(&empty).clone());
        let fits = |&object: &ObjectId| {
            relation != Relation::Instances || linked.index.described_class(object).is_some()
        };
        Ok(values.iter().map(|value| value.object().filter(fits).map_or(Value::Null, list)).collect())
    }

    /// Pairs each object in `asked` with its referrers, its instances, or its children in the dominator tree.
    /// Only the opposite direction is stored, so this is a pass over all objects.
    async fn scan_inverse(
        &mut self,
        relation: Relation,
        asked: &Bits,
        pairs: &mut Vec<(ObjectId, ObjectId)>,
    ) -> Result<(), Failure> {
        let linked @ Linked { heap, index, links } = self.reader.linked;
        let tree = self.tree;
        let asked_classes: Vec<Option<ObjectId>> = heap
            .classes
            .iter()
            .map(|(class, _)| linked.class_object(class).filter(|&class| asked.has(class)))
            .collect();
        let mut visit = |object: ObjectId| -> Result<(), OutOfMemory> {
            let mut add =
                |other: ObjectId| if asked.has(other) { push(pairs, (other, object)) } else { Ok(()) };
            if relation == Relation::Dominators {
                return tree.and_then(|tree| tree.dominator(&links.marks, object)).map_or(Ok(()), add);
            }
            asked_classes[index.class(object).index()].map_or(Ok(()), &mut add)?;
            if relation == Relation::Instances {
                return Ok(());
            }
            links.graph.edges(object).try_for_each(|edge| add(edge.target))
        };
        for first in (0..index.objects()).step_by(Ticker::BATCH) {
            (first..index.objects()).take(Ticker::BATCH).map(Node).try_for_each(&mut visit)?;
            self.reader.pause().await?;
        }
        Ok(())
    }
}
