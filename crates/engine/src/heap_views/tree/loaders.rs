//! Class loaders, with the classes that they defined and the instances of those.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use hg_heap::ClassId;
use hg_hprof::Id;
use hg_protocol::{Address, Grouped, Plural, RetainedSize, Selector, TreeRow};

use super::item::{Item, Items, object_item};
use super::paths::path_items;
use crate::base::catalog::Catalog;
use crate::dump::Dump;
use crate::dump::loaders::describe_loader;
use crate::dump::loaders::{classes_by_loader, loader_set};
use crate::dump::passes::Requester;
use crate::dump::passes::sizer::Sizer;
use crate::heap_views::selection::class_selector;

const FEWEST_FOLDED: usize = 3;

#[derive(Clone)]
struct Loader {
    id: Id,
    classes: Rc<[ClassId]>,
    retained: Option<RetainedSize>,
}

fn heaviest_first(mut items: Vec<Item>) -> Vec<Item> {
    items.sort_by_key(|Item { row, .. }| {
        Reverse((row.retained.map(|size| size.bytes), row.shallow_bytes, row.classes))
    });
    items.into_iter().map(Item::sortable).collect()
}

pub(super) fn loader_items(dump: &Dump, catalog: Catalog) -> Items {
    let mut sizer = Sizer::new(dump, hg_heap::ObjectFilter::All);
    let mut loaders_by_class: BTreeMap<Option<ClassId>, Vec<Loader>> = BTreeMap::new();
    for (id, classes) in classes_by_loader(&dump.heap) {
        let mut loader = Loader { id, classes: classes.into(), retained: None };
        loader.retained = loaders_size(dump, &mut sizer, std::slice::from_ref(&loader));
        loaders_by_class
            .entry(catalog.index.find(id).map(|object| catalog.index.class(object)))
            .or_default()
            .push(loader);
    }
    let copies: Rc<[u32]> = copies_by_class(catalog).into();
    let mut items = Vec::new();
    for (class, loaders) in loaders_by_class {
        match class.filter(|_| loaders.len() >= FEWEST_FOLDED) {
            None => items.extend(loaders.iter().map(|loader| loader_item(catalog, loader, &copies))),
            Some(class) => {
                let row = TreeRow {
                    label: format!("{} ×", Grouped(loaders.len() as u64)),
                    class: catalog.heap.classes[class].name.to_string(),
                    retained: loaders_size(dump, &mut sizer, &loaders),
                    ..totals_of(catalog, &loaders, &copies)
                };
                let copies = copies.clone();
                items.push(Item::default().with(|own| *own = row).with_children(move |context| {
                    Ok(heaviest_first(
                        loaders.iter().map(|loader| loader_item(context.catalog, loader, &copies)).collect(),
                    ))
                }));
            }
        }
    }
    sizer.finish(Requester::Loaders);
    Ok(duplicates_item(catalog, copies).into_iter().chain(heaviest_first(items)).collect())
}

fn loaders_size(dump: &Dump, sizer: &mut Sizer, loaders: &[Loader]) -> Option<RetainedSize> {
    sizer.size(loader_set(&dump.heap, loaders.iter().map(|loader| (loader.id, &*loader.classes))))
}

/// How many loaders have defined a class of each class's name. Arrays only follow their elements.
fn copies_by_class(catalog: Catalog) -> Vec<u32> {
    let classes = &catalog.heap.classes;
    let mut copies = vec![0; classes.iter().len()];
    for (id, class) in classes.iter().filter(|(_, class)| !class.name.ends_with("[]")) {
        let named = classes.named(&class.name);
        if named[0] == id {
            let loaders: foldhash::HashSet<Id> = named.iter().map(|&class| classes[class].loader).collect();
            named.iter().for_each(|class| copies[class.index()] = loaders.len() as u32);
        }
    }
    copies
}

fn totals_of(catalog: Catalog, loaders: &[Loader], copies: &[u32]) -> TreeRow {
    let classes = || loaders.iter().flat_map(|loader| &*loader.classes).copied();
    let total = catalog.heap.total(classes());
    let duplicated = classes().filter(|class| copies[class.index()] > 1).count();
    TreeRow {
        classes: Some(classes().filter(|&class| catalog.heap.classes[class].object.is_some()).count() as u64),
        count: Some(total.instances),
        shallow_bytes: Some(total.bytes),
        flag: if duplicated > 0 { format!("{duplicated} duplicated") } else { String::new() },
        ..TreeRow::default()
    }
}

fn loader_item(catalog: Catalog, loader: &Loader, copies: &Rc<[u32]>) -> Item {
    let object = catalog.index.find(loader.id);
    let own = object.map(|object| object_item(catalog, object).row).unwrap_or_default();
    let row = TreeRow {
        label: if loader.id == Id::NULL { "boot".into() } else { String::new() },
        class: own.class,
        address: own.address,
        value: own.address.map(|address| address.to_string()).unwrap_or_default(),
        reachability: own.reachability,
        retained: loader.retained,
        selector: Some(Selector::Loader(Address(loader.id.0))),
        ..totals_of(catalog, std::slice::from_ref(loader), copies)
    };
    let classes = loader.classes.clone();
    let copies = copies.clone();
    let item = Item::default().with(|own| *own = row).with_children(move |context| {
        let path = object.filter(|_| context.catalog.links.is_some()).map(|object| {
            Item::heading("What holds it").with_children(move |context| {
                let mut notes = Vec::new();
                let steps = path_items(context.dump, context.catalog, object, &[], &mut notes)?;
                Ok(if steps.is_empty() { notes.into_iter().map(Item::heading).collect() } else { steps })
            })
        });
        let classes =
            classes.iter().map(|&class| class_item(context.dump, context.catalog, class, &copies)).collect();
        Ok(path.into_iter().chain(heaviest_first(classes)).collect())
    });
    item.with_late(move |context, row| {
        if let Some(name) = object.map(|object| context.reader.name(object)).transpose()?.flatten() {
            row.label = name;
        }
        Ok(())
    })
}

fn class_item(dump: &Dump, catalog: Catalog, id: ClassId, copies: &[u32]) -> Item {
    let class = &catalog.heap.classes[id];
    let total = catalog.heap.row(id);
    Item::default().with(|row| {
        *row = TreeRow {
            class: class.name.to_string(),
            address: class.object.map(|object| Address(object.0)),
            count: Some(total.instances),
            shallow_bytes: Some(total.bytes),
            retained: dump.analysis.class_size(id),
            selector: Some(class_selector(&dump.heap, id)),
            flag: if let times @ 2.. = copies[id.index()] {
                format!("in {times} loaders")
            } else {
                String::new()
            },
            ..TreeRow::default()
        }
    })
}

fn duplicates_item(catalog: Catalog, copies: Rc<[u32]>) -> Option<Item> {
    let classes = &catalog.heap.classes;
    let firsts =
        classes.iter().filter(|(id, class)| copies[id.index()] > 1 && classes.named(&class.name)[0] == *id);
    let firsts: Vec<ClassId> = firsts.map(|(id, _)| id).collect();
    let flag = Plural(firsts.len() as u64, "name").to_string();
    let item = (!firsts.is_empty())
        .then(|| Item::heading("Classes loaded more than once").with(|row| row.flag = flag))?;
    Some(item.with_children(move |context| {
        let mut items: Vec<Item> =
            firsts.iter().map(|&first| copies_item(context.catalog, first, copies.clone())).collect();
        items.sort_by_key(|item| Reverse(item.row.classes));
        Ok(items)
    }))
}

fn copies_item(catalog: Catalog, first: ClassId, copies: Rc<[u32]>) -> Item {
    let name = &catalog.heap.classes[first].name;
    let named = catalog.heap.classes.named(name).to_vec();
    let total = catalog.heap.total(named.iter().copied());
    let item = Item::default().sortable().with(|row| {
        row.class = name.to_string();
        row.selector = Some(Selector::Name(name.to_string()));
        row.classes = Some(named.len() as u64);
        row.count = Some(total.instances);
        row.shallow_bytes = Some(total.bytes);
    });
    item.with_children(move |context| {
        let copy = |&class: &ClassId| {
            let loader = context.catalog.heap.classes[class].loader;
            let item = class_item(context.dump, context.catalog, class, &copies);
            item.with(|row| row.flag.clear()).with_late(move |context, row| {
                let name = context
                    .catalog
                    .index
                    .find(loader)
                    .map(|object| context.reader.name(object))
                    .transpose()?
                    .flatten();
                row.label = hg_protocol::Loader { name, ..describe_loader(context.dump, loader) }.to_string();
                Ok(())
            })
        };
        Ok(heaviest_first(named.iter().map(copy).collect()))
    })
}
