//! Groups that each object is in at most one of, with what each retains as a whole.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;
use hg_analysis::{Band, Bins, Grouping, HolderSearch, NearestHolder};
use hg_graph::Bits;
use hg_heap::{Linked, ObjectFilter, ObjectId, Via};
use hg_protocol::{Activity, Bound, Criterion, Size};
use hg_query::{Failure, Formula};

use super::batches::{Batches, Container, element_count};
use super::{Breaker, Line, MOST_ROWS, Members, Rows, refusal};

/// A holder's field is looked for among so many of its references.
const MOST_EDGES: usize = 256;
const ROOTS_KEY: u64 = u64::MAX;
const NO_PATH_KEY: u64 = u64::MAX - 1;

/// What gives each object its key.
enum Keying<'a> {
    Holder(Holding<'a>),
    Value(Formula),
    Measure(fn(Linked, Container) -> Option<Band>),
}

struct Holding<'a> {
    search: HolderSearch<'a>,
    key_by_class: Vec<u64>,
    seen: Bits,
    holders_by_key: HashMap<u64, u64>,
    /// By key and slot, with a holder that has it.
    uses: HashMap<(u64, u32), (u64, ObjectId)>,
}

/// Classes of one name share their keys.
fn holder_keys(linked: Linked) -> Vec<u64> {
    let classes = &linked.heap.classes;
    classes.iter().map(|(_, class)| 2 * classes.named(&class.name)[0].index() as u64).collect()
}

impl Holding<'_> {
    fn keys(&mut self, linked: Linked, objects: &[ObjectId]) -> Vec<Option<u64>> {
        let key = |&object: &ObjectId| {
            let (holder, below) = match self.search.of(object) {
                NearestHolder::Object { holder, below } => (holder, below),
                NearestHolder::Roots => return ROOTS_KEY,
                NearestHolder::NoPath => return NO_PATH_KEY,
            };
            let described = linked.index.described_class(holder);
            let key = self.key_by_class[described.unwrap_or(linked.index.class(holder)).index()]
                + u64::from(described.is_some());
            *self.holders_by_key.entry(key).or_default() += u64::from(self.seen.insert(holder));
            if let Some(edge) =
                linked.links.graph.edges(holder).take(MOST_EDGES).find(|edge| edge.target == below)
            {
                self.uses.entry((key, edge.slot)).or_insert((0, holder)).0 += 1;
            }
            key
        };
        objects.iter().map(key).map(Some).collect()
    }

    fn fields_by_key(&self, linked: Linked) -> HashMap<u64, Vec<Arc<str>>> {
        let mut uses = Vec::from_iter(&self.uses);
        uses.sort_by_key(|&(place, &(count, _))| (Reverse(count), place));
        let mut fields = HashMap::<_, Vec<_>>::default();
        for (&(key, slot), &(_, holder)) in uses {
            if let Via::Field(_, field) | Via::Static(_, field) = linked.via(holder, slot) {
                fields.entry(key).or_default().push(field.name.clone());
            }
        }
        fields
    }
}

fn size(linked: Linked, container: Container) -> Option<Band> {
    Some(Band::of_size(element_count(linked, container)))
}

fn fill(linked: Linked, (object, collection): Container) -> Option<Band> {
    let (size, capacity) = match collection {
        Some(own) => (own.size(linked).into(), own.capacity(linked).unwrap_or(0)),
        None if linked.heap.is_object_array(linked.index.class(object)) => {
            (linked.elements(Some(object)).count() as u64, linked.index.extent(object))
        }
        None => return None,
    };
    Some(Band::of_share(size, capacity.into()).unwrap_or(Band::WITHOUT_ARRAY))
}

fn collisions(linked: Linked, (_, collection): Container) -> Option<Band> {
    Bins::of(linked, collection?)?.band()
}

impl<'a> Breaker<'a> {
    fn holder_search(&self, members: &Members) -> HolderSearch<'a> {
        HolderSearch::new(self.linked, self.tree, ObjectFilter::Subset(members.subset.clone()))
    }

    async fn keying(&mut self, members: &Members, by: &Criterion) -> Result<Keying<'a>, Failure> {
        Ok(match by {
            Criterion::Value(text) => {
                let classes = members.classes.iter().map(|&(class, _)| class);
                Keying::Value(self.evaluator.checked(Formula::parse(text)?, classes).await?)
            }
            Criterion::Size => Keying::Measure(size),
            Criterion::Fill => Keying::Measure(fill),
            Criterion::Collisions => Keying::Measure(collisions),
            _ => Keying::Holder(Holding {
                search: self.holder_search(members),
                key_by_class: holder_keys(self.linked),
                seen: Bits::new(self.linked.index.objects() as usize)?,
                holders_by_key: HashMap::default(),
                uses: HashMap::default(),
            }),
        })
    }

    /// `None` for an object that belongs in no group.
    async fn keys(
        &mut self,
        keying: &mut Keying<'_>,
        objects: &[ObjectId],
    ) -> Result<Vec<Option<u64>>, Failure> {
        let linked = self.linked;
        Ok(match keying {
            Keying::Holder(holding) => holding.keys(linked, objects),
            Keying::Value(formula) => self
                .evaluator
                .keys_by(formula, objects)
                .await?
                .into_iter()
                .map(|key| Some(key as u64))
                .collect(),
            Keying::Measure(measure) => self
                .containers(objects)
                .await?
                .into_iter()
                .map(|container| Some(measure(linked, container?)?.0))
                .collect(),
        })
    }

    pub(super) async fn groups(&mut self, members: &Members, by: &Criterion) -> Result<Rows, Failure> {
        let linked @ Linked { heap, index, .. } = self.linked;
        let mut keying = self.keying(members, by).await?;
        let mut grouping = Grouping::with_room(members.count)?;
        let mut batches = Batches::of(members);
        while let Some(batch) = batches.next(self).await? {
            for (key, object) in self.keys(&mut keying, &batch).await?.into_iter().zip(batch) {
                key.map_or(Ok(()), |key| grouping.add(key, object, ()))?;
            }
        }
        grouping.sort(self.progress).await?;
        let weight = |object| self.tree.retained(object).bytes;
        let (groups, group_count) =
            grouping.heaviest([MOST_ROWS, 1], |object, ()| weight(object), self.progress).await?;
        let line = |group| {
            let objects = || grouping.members(group).map(|(object, ())| object);
            Some(Line {
                key: group.key,
                count: Some(group.count),
                shallow_bytes: Some(
                    objects().map(|object| index.bytes(heap, object)).fold(0, u64::saturating_add),
                ),
                ..Line::of(objects().min_by_key(|&object| Reverse(weight(object)))?, group.weight)
            })
        };
        let listed = groups.iter().filter_map(line).collect();
        let mut rows = Rows { listed, group_count, member_count: grouping.member_count(), formula: None };
        match keying {
            Keying::Value(formula) => rows.formula = Some(formula),
            Keying::Holder(mut holding) => {
                let mut fields = holding.fields_by_key(linked);
                for line in &mut rows.listed {
                    line.holders = holding.holders_by_key.get(&line.key).copied();
                    line.fields = fields.remove(&line.key).unwrap_or_default();
                    if let NearestHolder::Object { holder, .. } = holding.search.of(line.example) {
                        line.owner = Some(holder);
                    }
                }
            }
            Keying::Measure(_) => {}
        }
        if groups.iter().any(|group| group.count > 1) {
            (self.begin)(Activity::Retain, 2 * u64::from(index.objects()));
            let sizes = grouping.retained(linked, &groups, self.progress).await?;
            let bound = if sizes.is_exact { Bound::Exact } else { Bound::AtLeast };
            for (line, weight) in
                rows.listed.iter_mut().zip(sizes.retained_by_group).filter(|(line, _)| line.count > Some(1))
            {
                line.retained = Size { bytes: weight.bytes, bound };
            }
        }
        Ok(rows)
    }

    pub(super) async fn add_alike(
        &mut self,
        members: &Members,
        by: &Criterion,
        example: ObjectId,
        next: &mut Bits,
    ) -> Result<(), Failure> {
        let mut keying = self.keying(members, by).await?;
        let wanted = self.keys(&mut keying, &[example]).await?[0];
        let mut batches = Batches::of(members);
        while let Some(batch) = batches.next(self).await? {
            let keys = self.keys(&mut keying, &batch).await?;
            batch
                .into_iter()
                .zip(keys)
                .filter(|&(_, key)| key == wanted)
                .for_each(|(object, _)| _ = next.insert(object));
        }
        Ok(())
    }

    pub(super) async fn add_holders(
        &mut self,
        members: &Members,
        name: &str,
        next: &mut Bits,
    ) -> Result<(), Failure> {
        let Linked { heap, index, .. } = self.linked;
        let (is_static, class_name) =
            name.strip_prefix("class ").map_or((false, name), |class| (true, class));
        let mut search = self.holder_search(members);
        let mut batches = Batches::of(members);
        while let Some(batch) = batches.next(self).await? {
            for object in batch {
                let NearestHolder::Object { holder, .. } = search.of(object) else { continue };
                let described = index.described_class(holder);
                let class = described.unwrap_or(index.class(holder));
                if described.is_some() == is_static && &*heap.classes[class].name == class_name {
                    next.insert(holder);
                }
            }
        }
        match next.iter().next() {
            Some(_) => Ok(()),
            None => Err(refusal(format!(
                "No `{name}` is the nearest holder of any of these objects. For statics, name the holder as \
                 `class {class_name}`."
            ))),
        }
    }
}
