//! What objects keep alive, one by one and in sets.

mod sets;
mod top_k;
mod weights;

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use hg_graph::parallel::by_ranges;
use hg_graph::{Dominators, Loader, Node, Partner, Progress, Saver, Stop, Weight};
use hg_heap::{ClassId, Index, Linked, ObjectId};

pub use sets::{ObjectSet, retained_by_sets};
use top_k::TopK;
pub use weights::{ClassSum, ObjectWeights};

/// The dominator tree, and the first page of each class's instances by retained size.
pub struct Retained {
    pub tree: Dominators,
    largest_by_class: Vec<Vec<ObjectId>>,
}

impl Retained {
    pub const LARGEST: usize = 128;

    pub async fn new(
        linked: Linked<'_>,
        partner: Option<Partner<'_>>,
        progress: &dyn Progress,
    ) -> Result<Retained, Stop> {
        let Linked { heap, index, links, .. } = linked;
        let sizes = |first, bytes: &mut [u64]| index.bytes_from(heap, first, bytes);
        let tree = Dominators::new(&links.graph, &links.marks, sizes, partner, progress).await?;
        let mut top_by_class = vec![TopK::default(); heap.classes.iter().len()];
        // Few objects outweigh their class's largest so far, and only those are passed on.
        let least_by_class = Vec::from_iter(top_by_class.iter().map(|_| AtomicU64::new(1)));
        let candidates = |range| heavy_enough(index, &tree, range, &least_by_class);
        let take = |candidates: Vec<(ObjectId, u64)>| {
            for (object, bytes) in candidates {
                let class = index.class(object).index();
                if let Some(worst) = top_by_class[class].offer((Reverse(bytes), object), Self::LARGEST) {
                    // Ranges are taken in order, and of equals the earliest is kept.
                    least_by_class[class].store(worst.saturating_add(1), Relaxed);
                }
            }
            Ok(())
        };
        by_ranges(index.objects(), candidates, take, progress).await?;
        let largest_by_class = top_by_class.into_iter().map(|top| top.into_sorted(Self::LARGEST)).collect();
        Ok(Retained { tree, largest_by_class })
    }

    /// Up to [`Self::LARGEST`] instances, those that retain most first.
    pub fn largest(&self, classes: &[ClassId]) -> Vec<ObjectId> {
        let mut objects: Vec<ObjectId> =
            classes.iter().flat_map(|class| &self.largest_by_class[class.index()]).copied().collect();
        let order = |&object: &ObjectId| (Reverse(self.tree.retained(object).bytes), object);
        if objects.len() > Self::LARGEST {
            objects.select_nth_unstable_by_key(Self::LARGEST, order);
            objects.truncate(Self::LARGEST);
        }
        objects.sort_unstable_by_key(order);
        objects
    }
}

#[inline(never)]
fn heavy_enough(
    index: &Index,
    tree: &Dominators,
    objects: Range<u32>,
    least_by_class: &[AtomicU64],
) -> Vec<(ObjectId, u64)> {
    let mut heavy = Vec::new();
    for (Weight { bytes, .. }, object) in tree.retained_by_each(objects.clone()).zip(objects.map(Node)) {
        if bytes >= least_by_class[index.class(object).index()].load(Relaxed) {
            heavy.push((object, bytes));
        }
    }
    heavy
}

impl Retained {
    pub fn save(&self, out: &mut Saver) -> std::io::Result<()> {
        self.tree.save(out)?;
        out.all(self.largest_by_class.iter().map(Vec::len))?;
        out.column(&self.largest_by_class.concat())
    }

    pub async fn load(input: &mut Loader<'_>) -> Result<Retained, Stop> {
        let tree = Dominators::load(input).await?;
        let lengths: Vec<usize> = input.column().await?;
        let mut largest = input.column().await?.into_iter();
        let largest_by_class =
            lengths.into_iter().map(|length| largest.by_ref().take(length).collect()).collect();
        Ok(Retained { tree, largest_by_class })
    }
}
