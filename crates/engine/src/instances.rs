//! Lists the objects behind a selection.

use std::cmp::Reverse;

use hg_heap::{ClassId, ObjectId, OutOfMemory, Previewer};
use hg_protocol::{
    Address, InstanceRow, InstanceSort, InstanceTable, InstanceView, Listing, Problem, Rows, Selection,
};

use crate::dump::{Dump, Indexed};
use crate::open::cause;

fn too_many(_: OutOfMemory) -> Problem {
    Problem::new("There is not enough memory to list this many objects. Select fewer classes.")
}

impl Dump {
    fn require_index(&self) -> Result<&Indexed, Problem> {
        match &self.indexed {
            Some(indexed) => indexed.as_ref().map_err(Problem::clone),
            None => Err(Problem::new("The dump is not indexed yet.")),
        }
    }

    pub(crate) fn listings(&mut self, selection: &Selection, limit: u64) -> Result<Vec<Listing>, Problem> {
        let picks: Vec<_> =
            selection.selectors.iter().map(|selector| self.pick(selector, selection)).collect();
        let sets: Vec<&[ClassId]> = picks.iter().map(|picked| &picked.classes[..]).collect();
        let lists = match limit {
            0 => vec![Vec::new(); sets.len()],
            _ => self.require_index()?.index.list(&self.heap, &sets, limit).map_err(too_many)?,
        };
        let mut listings = Vec::new();
        for (picked, objects) in picks.into_iter().zip(lists) {
            listings.push(Listing {
                label: picked.label,
                classes: picked.classes.len() as u32,
                count: picked.figures.row.instances,
                shallow_bytes: picked.figures.row.bytes,
                certainty: picked.figures.certainty(),
                caveat: picked.not_found.or(picked.figures.caveat(&self.interfaces)).map(Problem::new),
                objects: self.instance_rows(&objects)?,
            });
        }
        Ok(listings)
    }

    pub(crate) fn instance_table(
        &mut self,
        view: &InstanceView,
        rows: Rows,
    ) -> Result<InstanceTable, Problem> {
        let objects = match self.remembered.instances.take().filter(|(remembered, _)| remembered == view) {
            Some((_, objects)) => objects,
            None => self.sorted_objects(view)?,
        };
        let table = self
            .instance_rows(rows.of(&objects))
            .map(|rows| InstanceTable { row_count: objects.len() as u32, rows });
        self.remembered.instances = Some((view.clone(), objects));
        table
    }

    fn sorted_objects(&self, view: &InstanceView) -> Result<Vec<ObjectId>, Problem> {
        let (heap, index, selection) = (&self.heap, &self.require_index()?.index, &view.selection);
        let picked = selection.selectors.iter().flat_map(|selector| self.pick(selector, selection).classes);
        let mut classes: Vec<ClassId> = picked.collect();
        classes.sort_unstable();
        classes.dedup();
        let mut objects = index.list(heap, &[&classes], u64::MAX).map_err(too_many)?.swap_remove(0);
        match view.sort {
            InstanceSort::Address => objects.sort_unstable_by_key(|&object| index.address(object)),
            InstanceSort::Bytes => {
                sort_by_few_keys(&mut objects, |object| Reverse(index.bytes(heap, object)))
                    .map_err(too_many)?
            }
            InstanceSort::Class => {
                classes.sort_by_key(|&class| &heap.classes[class].name);
                let mut rank_by_class = vec![0_u32; heap.classes.iter().len()];
                classes.iter().zip(0..).for_each(|(class, rank)| rank_by_class[class.index()] = rank);
                sort_by_few_keys(&mut objects, |object| rank_by_class[index.class(object).index()])
                    .map_err(too_many)?;
            }
        }
        if view.reversed {
            objects.reverse();
        }
        Ok(objects)
    }

    fn instance_rows(&mut self, objects: &[ObjectId]) -> Result<Vec<InstanceRow>, Problem> {
        let Some(Ok(Indexed { index, file })) = &mut self.indexed else { return Ok(Vec::new()) };
        let heap = &self.heap;
        let row = |&object: &ObjectId| InstanceRow {
            address: Address(index.address(object).0),
            class: heap.classes[index.class(object)].name.to_string(),
            shallow_bytes: index.bytes(heap, object),
            value: String::new(),
        };
        let mut rows: Vec<InstanceRow> = objects.iter().map(row).collect();
        // In file order, neighbours share a read.
        let mut order: Vec<usize> = (0..objects.len()).collect();
        order.sort_unstable_by_key(|&place| objects[place]);
        let mut previewer = Previewer { heap, index, file };
        for place in order {
            rows[place].value = previewer.preview(objects[place]).map_err(|error| {
                let error = error.to_string();
                Problem::new(format!(
                    "{} can no longer be read: {}. Was it moved or changed? Open it again.",
                    self.name,
                    cause(&error)
                ))
            })?;
        }
        Ok(rows)
    }
}

/// A stable counting sort. Millions of objects have only hundreds of different sizes or classes.
fn sort_by_few_keys<K: Copy + Ord + std::hash::Hash>(
    objects: &mut Vec<ObjectId>,
    key: impl Fn(ObjectId) -> K,
) -> Result<(), OutOfMemory> {
    let mut place_by_key: foldhash::HashMap<K, usize> = Default::default();
    for &object in objects.iter() {
        *place_by_key.entry(key(object)).or_default() += 1;
    }
    if place_by_key.len() < 2 {
        return Ok(());
    }
    let mut counts: Vec<(&K, &mut usize)> = place_by_key.iter_mut().collect();
    counts.sort_unstable();
    counts.into_iter().fold(0, |start, (_, count)| start + std::mem::replace(count, start));
    let mut sorted = Vec::new();
    sorted.try_reserve_exact(objects.len())?;
    sorted.extend_from_slice(objects);
    for &object in objects.iter() {
        let place = place_by_key.entry(key(object)).or_default();
        sorted[*place] = object;
        *place += 1;
    }
    *objects = sorted;
    Ok(())
}
