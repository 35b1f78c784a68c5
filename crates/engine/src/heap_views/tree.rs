//! Trees that are worked out as they are opened, and whose rows are read as they come into view.

mod dominated;
mod fields;
mod item;
mod loaders;
mod many;
mod paths;
mod references;
mod threads;

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use hg_protocol::{Columns, Problem, Rows, Subject, Tree, TreeRow, TreeSort, TreeView};

use crate::base::error::Error;
use crate::dump::Dump;
use dominated::dominated_items;
use fields::content_items;
use item::{Context, Item};
use loaders::loader_items;
use paths::{merged_path_items, path_items};
use references::{reference_items, referrer_items};
use threads::{stack_items, thread_items};

/// A screen has a tree or two in view, and the user may come back from the last few.
const REMEMBERED: usize = 6;
/// Only a link can open more than this, by opening rows that open by themselves.
const MOST_LINES: usize = 2_000_000;

#[derive(Default)]
pub(crate) struct OpenTrees(Vec<OpenTree>);

struct Line {
    item: Rc<Item>,
    key: u32,
    depth: u32,
    is_open: Option<bool>,
}

struct OpenTree {
    view: TreeView,
    notes: Vec<String>,
    /// The top rows are under key 0. Each child comes with its own key.
    children_by_key: HashMap<u32, Vec<(u32, Rc<Item>)>>,
    /// `None` if the view has changed since they were made.
    lines: Option<Vec<Line>>,
}

impl OpenTrees {
    pub(crate) fn page(&mut self, dump: &Dump, view: &TreeView, rows: Rows) -> Result<Tree, Error> {
        let order = (view.sort, view.reversed);
        // Which objects are on a fold's first page depends on the order.
        let mut tree = self.0.extract_if(.., |tree| tree.view.subject == view.subject).next();
        tree.take_if(|tree| (tree.view.sort, tree.view.reversed) != order);
        let page = dump.inspect(|catalog, reader| {
            let context = &mut Context { dump, catalog, reader, order };
            let tree = match &mut tree {
                Some(tree) => tree,
                None => tree.insert(OpenTree::new(context, view)?),
            };
            tree.page(context, view, rows)
        });
        self.0.splice(..0, tree);
        self.0.truncate(REMEMBERED);
        page
    }

    /// Only the loaders have figures that a pass brings later.
    pub(crate) fn forget_figures(&mut self) {
        self.0.retain(|tree| tree.view.subject != Subject::Loaders);
    }
}

impl OpenTree {
    fn new(context: &mut Context, view: &TreeView) -> Result<OpenTree, Error> {
        let mut notes = Vec::new();
        let Context { dump, catalog, .. } = *context;
        let top = match &view.subject {
            Subject::Dominated(parent) => {
                dominated_items(context, parent.map(|address| catalog.find(address)).transpose()?)
            }
            Subject::Threads(view) => thread_items(context, view),
            Subject::Stack(address) => match catalog.linked()?.links.thread(catalog.find(*address)?) {
                Some(thread) => stack_items(catalog, context.reader, thread),
                None => Ok(Vec::new()),
            },
            Subject::Loaders => loader_items(dump, catalog),
            Subject::Fields(address) => content_items(context, catalog.find(*address)?),
            Subject::References(address) => reference_items(catalog, catalog.find(*address)?, 0),
            Subject::Referrers(address) => referrer_items(context, catalog.find(*address)?),
            Subject::Path(address, excluded) => {
                path_items(dump, catalog, catalog.find(*address)?, excluded, &mut notes)
            }
            Subject::MergedPaths(selection, excluded) => {
                merged_path_items(dump, catalog, selection, excluded, &mut notes)
            }
        };
        let children_by_key = HashMap::from_iter([(0, keyed(0, top?))]);
        Ok(OpenTree { view: view.clone(), notes, children_by_key, lines: None })
    }

    fn page(&mut self, context: &mut Context, view: &TreeView, rows: Rows) -> Result<Tree, Error> {
        let lines = match self.lines.take().filter(|_| self.view == *view) {
            Some(lines) => lines,
            None => self.flatten(context, view)?,
        };
        self.view = view.clone();
        let lines = self.lines.insert(lines);
        let row = |&Line { ref item, key, depth, is_open }: &Line| {
            Ok(TreeRow { key, depth, is_open, ..item.read(context)? })
        };
        Ok(Tree {
            row_count: lines.len() as u32,
            rows: rows.of(lines).iter().map(row).collect::<Result<_, Error>>()?,
            notes: self.notes.iter().map(Problem::new).collect(),
        })
    }

    fn flatten(&mut self, context: &mut Context, view: &TreeView) -> Result<Vec<Line>, Error> {
        // Taken out once used, so that two rows with one key cannot open each other for ever.
        let mut toggled: HashSet<u32> = view.toggled.iter().copied().collect();
        let mut lines = Vec::new();
        let mut pending = Vec::new();
        let mut opened = Some((0, 0));
        loop {
            if let Some((key, depth)) = opened.take() {
                let siblings = sorted(context, self.children_by_key[&key].clone(), view)?;
                pending.extend(siblings.into_iter().rev().map(|(key, item)| (key, item, depth)));
            }
            let Some((key, item, depth)) = pending.pop() else { return Ok(lines) };
            let is_open = item
                .below
                .as_ref()
                .map(|_| item.starts_open != toggled.remove(&key) && lines.len() < MOST_LINES);
            if let Some(below) = item.below.as_ref().filter(|_| is_open == Some(true)) {
                if let Entry::Vacant(entry) = self.children_by_key.entry(key) {
                    entry.insert(keyed(key, below(context)?));
                }
                // The rest of a long list takes the place of the row that stood for it.
                opened = Some((key, depth + u32::from(!item.is_rest)));
                if item.is_rest {
                    continue;
                }
            }
            lines.push(Line { item, key, depth, is_open });
        }
    }
}

/// Links hold these keys, so what goes into them must stay the same from one release to the next.
fn keyed(parent: u32, items: Vec<Item>) -> Vec<(u32, Rc<Item>)> {
    let mut times_by_key: HashMap<u32, u32> = HashMap::default();
    let with_key = |item: Item| {
        let TreeRow { label, class, address, .. } = &item.row;
        let (label, address) =
            if item.is_rest { ("", 0) } else { (&**label, address.map_or(0, |address| address.0)) };
        let key = crc32fast::hash(format!("{parent:x} {address:x} {label} {class}").as_bytes());
        let times = times_by_key.entry(key).and_modify(|times| *times += 1).or_default();
        (key.wrapping_add(*times).max(1), Rc::new(item))
    };
    items.into_iter().map(with_key).collect()
}

fn sorted(
    context: &mut Context,
    mut siblings: Vec<(u32, Rc<Item>)>,
    view: &TreeView,
) -> Result<Vec<(u32, Rc<Item>)>, Error> {
    for run in siblings.chunk_by_mut(|a, b| a.1.is_sortable && b.1.is_sortable).filter(|run| run.len() > 1) {
        match view.sort {
            TreeSort::Natural => {}
            TreeSort::Name => {
                let names = run.iter().map(|(key, item)| Ok((*key, item.name(context)?)));
                let name_by_key = names.collect::<Result<HashMap<u32, String>, Error>>()?;
                run.sort_by(|a, b| alphanumeric_sort::compare_str(&name_by_key[&a.0], &name_by_key[&b.0]));
            }
            figure => run.sort_by_cached_key(|(_, item)| Reverse(item.row.figure(figure))),
        }
        if view.reversed {
            run.reverse();
        }
    }
    Ok(siblings)
}
