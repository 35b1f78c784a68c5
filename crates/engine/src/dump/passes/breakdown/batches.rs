//! Hands out objects, or the entries of those that are collections, a batch at a time.

use hg_graph::Bits;
use hg_heap::{Collection, Entry, Linked, ObjectId};
use hg_protocol::Activity;
use hg_query::Failure;

use super::{Breaker, Members, STEPS_PER_MEMBER};

const FEWEST_ENTRIES_AT_ONCE: usize = 1 << 18;

pub(super) struct Batches<'a> {
    objects: Box<dyn Iterator<Item = ObjectId> + 'a>,
    size: usize,
}

impl<'a> Batches<'a> {
    pub(super) fn of(members: &'a Members) -> Batches<'a> {
        Batches { objects: Box::new(members.subset.objects()), size: 0 }
    }

    /// It takes a step of progress for each.
    pub(super) async fn next(&mut self, breaker: &mut Breaker<'_>) -> Result<Option<Vec<ObjectId>>, Failure> {
        self.size = breaker.evaluator.next_batch_size(self.size);
        let batch: Vec<ObjectId> = self.objects.by_ref().take(self.size).collect();
        breaker.progress.advance(batch.len() as u64).await?;
        Ok(Some(batch).filter(|batch| !batch.is_empty()))
    }
}

/// A collection, or with `None` an array.
pub(super) type Container = (ObjectId, Option<Collection>);

pub(super) fn element_count(linked: Linked, (object, collection): Container) -> u32 {
    collection.map_or_else(|| linked.index.extent(object), |own| own.size(linked))
}

impl Breaker<'_> {
    pub(super) async fn containers(
        &mut self,
        objects: &[ObjectId],
    ) -> Result<Vec<Option<Container>>, Failure> {
        let Linked { heap, index, .. } = self.linked;
        let array = |&object: &ObjectId| index.length(heap, object).map(|_| (object, None));
        let mut containers: Vec<_> = objects.iter().map(array).collect();
        let take = |place: u32, collection| {
            containers[place as usize] = Some((objects[place as usize], Some(collection)))
        };
        self.evaluator.reader.collections((0..).zip(objects.iter().copied()), take).await?;
        Ok(containers)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Held {
    pub(super) collection: ObjectId,
    pub(super) entry: Entry,
    /// A map's key, or any other collection's element.
    pub(super) key: Option<ObjectId>,
}

pub(super) struct EntryBatches<'a> {
    linked: Linked<'a>,
    batches: Batches<'a>,
    entries: Box<dyn Iterator<Item = Held> + 'a>,
    /// A set and the map inside it have the same entries, and lists of cells share their ends.
    seen: Bits,
    /// The cells that are the rest of another member. They are listed with that one.
    tails: Bits,
    size: usize,
    member_count: u64,
    /// With so few members that one batch has them all, progress goes by their entries.
    counts_entries: bool,
}

impl<'a> EntryBatches<'a> {
    pub(super) fn of(linked: Linked<'a>, members: &'a Members) -> Result<EntryBatches<'a>, Failure> {
        let seen = Bits::new(linked.index.objects() as usize)?;
        let mut tails = Bits::new(linked.index.objects() as usize)?;
        members
            .subset
            .objects()
            .filter_map(|cell| linked.rest_of(cell))
            .for_each(|rest| _ = tails.insert(rest));
        Ok(EntryBatches {
            linked,
            batches: Batches::of(members),
            entries: Box::new(std::iter::empty()),
            seen,
            tails,
            size: FEWEST_ENTRIES_AT_ONCE,
            member_count: members.count,
            counts_entries: false,
        })
    }

    /// The container inside any wrappers, with a limit to its entries that leaves out those seen before.
    fn claim(&mut self, (object, own): Container) -> Option<(Container, usize)> {
        let object = own.map_or(object, Collection::object);
        if self.tails.has(object) || !self.seen.insert(object) {
            return None;
        }
        let mut cells = own.into_iter().flat_map(|own| own.cells(self.linked));
        let count = cells.next().map(|_| 1 + cells.take_while(|&cell| self.seen.insert(cell)).count());
        Some(((object, own), count.unwrap_or(usize::MAX)))
    }

    pub(super) async fn next(&mut self, breaker: &mut Breaker<'_>) -> Result<Option<Vec<Held>>, Failure> {
        let linked = self.linked;
        loop {
            let batch: Vec<Held> = self.entries.by_ref().take(self.size).collect();
            if batch.len() == self.size {
                // A map's keys lie all over the file, so each batch of them may read all of it.
                self.size = breaker.evaluator.next_batch_size(self.size);
            }
            if !batch.is_empty() {
                breaker.progress.advance(if self.counts_entries { batch.len() as u64 } else { 0 }).await?;
                return Ok(Some(batch));
            }
            let Some(objects) = self.batches.next(breaker).await? else { return Ok(None) };
            let containers = breaker.containers(&objects).await?.into_iter().flatten();
            let new: Vec<_> = containers.filter_map(|container| self.claim(container)).collect();
            if objects.len() as u64 == self.member_count {
                let size = |&(container, count): &(Container, usize)| {
                    element_count(linked, container).min(count.try_into().unwrap_or(u32::MAX))
                };
                let entries: u64 = new.iter().map(size).map(u64::from).sum();
                (breaker.begin)(Activity::Group, STEPS_PER_MEMBER * entries);
                self.counts_entries = true;
            }
            self.entries = Box::new(new.into_iter().flat_map(move |((collection, own), count)| {
                let elements =
                    linked.elements(Some(collection)).map(|(_, element)| Entry::element(Some(element)));
                let is_map = own.is_some_and(Collection::is_map);
                let entries = own.into_iter().flat_map(move |own| own.entries(linked)).chain(elements);
                entries.take(count).map(move |entry| Held {
                    collection,
                    entry,
                    key: if is_map { entry.key } else { entry.value },
                })
            }));
        }
    }
}
