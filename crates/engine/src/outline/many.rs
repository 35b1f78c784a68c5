//! Long lists of objects: those of one class fold into a row, and the rest come a page at a time.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::rc::Rc;

use hg_graph::{push, with_room};
use hg_heap::ObjectId;
use hg_protocol::{OutlineRow, RetainedSize};

use super::{Item, Items};
use crate::inspect::Inspector;

pub(super) const PAGE: usize = 200;
const FEWEST_FOLDED: usize = 4;
/// An object with this part of all that its class's siblings retain keeps a row of its own.
const OUTSTANDING: u64 = 5;

/// Makes a row for each of a page of objects.
pub(super) type Rows = Rc<dyn Fn(&mut Inspector, &[ObjectId]) -> Items>;

#[derive(Clone, Copy, Default)]
struct Sum {
    objects: usize,
    weight: u64,
}

impl Inspector<'_> {
    /// The heaviest first. Only if `are_disjoint` may their retained sizes be added up.
    pub(super) fn folded(&mut self, objects: Vec<ObjectId>, are_disjoint: bool, rows: Rows) -> Items {
        let classes = self.heap.classes.iter().len();
        let mut sum_by_class = vec![Sum::default(); if objects.len() < FEWEST_FOLDED { 0 } else { classes }];
        for &object in &objects {
            if let Some(sum) = sum_by_class.get_mut(self.index.class(object).index()) {
                *sum =
                    Sum { objects: sum.objects + 1, weight: sum.weight.saturating_add(self.weight(object)) };
            }
        }
        let mut singles = Vec::new();
        let mut folds: Vec<(Vec<ObjectId>, OutlineRow)> = Vec::new();
        let mut fold_by_class = vec![usize::MAX; sum_by_class.len()];
        for object in objects {
            let (class, weight) = (self.index.class(object), self.weight(object));
            let sum = sum_by_class.get(class.index()).copied().unwrap_or_default();
            let is_outstanding =
                weight >= sum.weight / OUTSTANDING && weight > 2 * (sum.weight / sum.objects.max(1) as u64);
            if sum.objects < FEWEST_FOLDED || is_outstanding {
                push(&mut singles, object)?;
                continue;
            }
            if fold_by_class[class.index()] == usize::MAX {
                fold_by_class[class.index()] = folds.len();
                folds.push((
                    with_room(sum.objects)?,
                    OutlineRow { class: self.class_name(object), ..OutlineRow::default() },
                ));
            }
            let (members, row) = &mut folds[fold_by_class[class.index()]];
            members.push(object);
            row.shallow_bytes =
                Some(row.shallow_bytes.unwrap_or(0).saturating_add(self.index.bytes(self.heap, object)));
            if let Some(size) = self.retained_size(object).filter(|_| are_disjoint) {
                let RetainedSize { bytes, objects, .. } = row.retained.get_or_insert_default();
                (*bytes, *objects) = (bytes.saturating_add(size.bytes), *objects + size.objects);
            }
        }

        let mut items = rows(self, &singles)?;
        for (members, row) in folds {
            let mut item =
                Item::default().with(|own| *own = OutlineRow { count: Some(members.len() as u64), ..row });
            let (members, rows) = (Rc::new(RefCell::new(members)), rows.clone());
            item = item.with_children(move |inspector| inspector.page(&members, 0, &rows));
            items.push(item);
        }
        items.sort_by_key(|Item { row, .. }| {
            Reverse(row.retained.map(|size| size.bytes).or(row.shallow_bytes))
        });
        Ok(items.into_iter().map(Item::sortable).collect())
    }

    /// Sorts just enough of `objects` for the page at `first`, given that the pages before have been.
    fn page(&mut self, objects: &Rc<RefCell<Vec<ObjectId>>>, first: usize, rows: &Rows) -> Items {
        let order = |&object: &ObjectId| (Reverse(self.weight(object)), object);
        let rest = &mut objects.borrow_mut()[first..];
        if rest.len() > PAGE {
            rest.select_nth_unstable_by_key(PAGE, order);
        }
        let (page, rest) = rest.split_at_mut(rest.len().min(PAGE));
        page.sort_unstable_by_key(order);
        let mut items: Vec<Item> = rows(self, page)?.into_iter().map(Item::sortable).collect();
        let (objects, rows) = (objects.clone(), rows.clone());
        let next = Item::rest(rest.len(), move |inspector| inspector.page(&objects, first + PAGE, &rows));
        items.extend((!rest.is_empty()).then_some(next));
        Ok(items)
    }
}

/// Makes the rows for a stretch of a list.
pub(super) type Stretch = Rc<dyn Fn(&mut Inspector, u32, u32) -> Items>;

impl Inspector<'_> {
    /// Splits a list by powers of a hundred, so that any place in it is a few steps away.
    pub(super) fn ranges(&mut self, first: u32, count: u32, stretch: &Stretch) -> Items {
        let Some(step) = [100_000_000, 1_000_000, 10_000, 100].into_iter().find(|&step| step < count) else {
            return stretch(self, first, count);
        };
        let range = |start: u32| {
            let (start, count, stretch) = (first + start, step.min(count - start), stretch.clone());
            let item = Item::heading(format!("[{start} … {}]", start + (count - 1)));
            let item = item.with_children(move |inspector| inspector.ranges(start, count, &stretch));
            Item { starts_open: start == 0, ..item }
        };
        Ok((0..count).step_by(step as usize).map(range).collect())
    }
}
