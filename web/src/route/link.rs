//! Reads a route from the URL's fragment, and writes it there.

use hg_protocol::{ClassSort, Grouping, InstanceRow, TreeRow};

use super::values::{flag, keys, keys_text, name_of, named, sort_name, sort_named};
use super::{Route, Screen, Tab};

const VERSION: u32 = 1;

const GROUPINGS: [(Grouping, &str); 3] =
    [(Grouping::Package, "package"), (Grouping::Loader, "loader"), (Grouping::Superclass, "superclass")];
const TABS: [(Tab, &str); 7] = [
    (Tab::Path, "path"),
    (Tab::Referrers, "referrers"),
    (Tab::References, "references"),
    (Tab::Retains, "retains"),
    (Tab::Stack, "stack"),
    (Tab::Text, "text"),
    (Tab::Hex, "hex"),
];
const SCREENS: [(Screen, &str); 13] = [
    (Screen::Overview, "overview"),
    (Screen::Classes, "classes"),
    (Screen::Dominators, "dominators"),
    (Screen::Threads, "threads"),
    (Screen::Loaders, "loaders"),
    (Screen::Waste, "waste"),
    (Screen::Query, "query"),
    (Screen::Compare, "compare"),
    (Screen::Code, "code"),
    (Screen::Compiler, "compiler"),
    (Screen::Timeline, "timeline"),
    (Screen::Allocations, "allocations"),
    (Screen::Breakdown, "breakdown"),
];

impl Route {
    pub(crate) fn parse(fragment: &str) -> Route {
        let (path, query) = fragment.split_once('?').unwrap_or((fragment, ""));
        let mut route = Route { screen: named(&SCREENS, path.trim_start_matches("#/")), ..Route::default() };
        for (key, value) in form_urlencoded::parse(query.as_bytes()) {
            match &*key {
                "v" => route.is_newer = value.parse().is_ok_and(|version: u32| version > VERSION),
                "dump" => route.dump = value.parse::<usize>().unwrap_or(1).saturating_sub(1),
                "histogram" => {
                    route.histogram = value.parse::<usize>().ok().and_then(|number| number.checked_sub(1))
                }
                "hide" => route.hides_values = value == "1",
                "layout" => route.layout = value.parse().ok(),
                "filter" => route.filter = value.into(),
                "group" => route.grouping = named(&GROUPINGS, &value),
                "assignable" => route.assignable = value == "1",
                "sort" => route.sort = named(&ClassSort::keywords(), &value),
                "reversed" => route.reversed = value == "1",
                "toggle" => route.toggled.extend(value.parse()),
                "select" => route.selected.extend(value.parse()),
                "instance-sort" => route.instance_sort = sort_named::<InstanceRow>(&value),
                "instance-reversed" => route.instances_reversed = value == "1",
                "held" => route.reachability = value.parse().ok(),
                "android-heap" => route.space = value.parse().ok(),
                "query" => route.query = value.into(),
                "in-query" => route.is_within_query = value == "1",
                "paths" => route.shows_paths = value == "1",
                "open" => route.opened = keys(&value),
                "tree-sort" => route.tree_sort = sort_named::<TreeRow>(&value),
                "tree-reversed" => route.tree_reversed = value == "1",
                "thread-filter" => route.thread_filter = value.into(),
                "fold" => route.folds_threads = Some(value == "1"),
                "page" => route.page = value.parse::<u32>().unwrap_or(1).saturating_sub(1),
                "icicle" => route.shows_icicle = value == "1",
                "zoom" => route.zoom = value.parse().ok(),
                "object" => route.object = value.parse().ok(),
                "tab" => route.tab = named(&TABS, &value),
                "object-open" => route.opened_in_inspector = keys(&value),
                "exclude" => route.excluded.push(value.into()),
                _ => {
                    route.vm.read(&key, &value);
                    route.memory.read(&key, &value);
                    route.fixes.read(&key, &value);
                    route.breakdown.read(&key, &value);
                }
            }
        }
        route
    }

    pub(crate) fn href(&self) -> String {
        let singles = [
            ("v", Some(VERSION.to_string())),
            ("dump", (self.dump > 0).then(|| (self.dump + 1).to_string())),
            ("histogram", self.histogram.map(|place| (place + 1).to_string())),
            ("hide", flag(self.hides_values)),
            ("layout", self.layout.map(|layout| layout.to_string())),
            ("filter", (!self.filter.is_empty()).then(|| self.filter.clone())),
            ("group", name_of(&GROUPINGS, self.grouping)),
            ("assignable", flag(self.assignable)),
            (
                "sort",
                name_of(&ClassSort::keywords(), self.sort).filter(|_| self.sort != ClassSort::default()),
            ),
            ("reversed", flag(self.reversed)),
            ("instance-sort", sort_name::<InstanceRow>(self.instance_sort)),
            ("instance-reversed", flag(self.instances_reversed)),
            ("held", self.reachability.map(|reachability| reachability.keyword().into())),
            ("android-heap", self.space.map(|space| space.keyword().into())),
            ("query", (!self.query.is_empty()).then(|| self.query.clone())),
            ("in-query", flag(self.is_within_query)),
            ("paths", flag(self.shows_paths)),
            ("open", keys_text(&self.opened)),
            ("tree-sort", sort_name::<TreeRow>(self.tree_sort)),
            ("tree-reversed", flag(self.tree_reversed)),
            ("thread-filter", (!self.thread_filter.is_empty()).then(|| self.thread_filter.clone())),
            ("fold", self.folds_threads.map(|folds| u8::from(folds).to_string())),
            ("page", (self.page > 0).then(|| (u64::from(self.page) + 1).to_string())),
            ("icicle", flag(self.shows_icicle)),
            ("zoom", self.zoom.map(|address| address.to_string())),
            ("object", self.object.map(|address| address.to_string())),
            ("tab", name_of(&TABS, self.tab)),
            ("object-open", keys_text(&self.opened_in_inspector)),
        ];
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(
                singles
                    .into_iter()
                    .chain(self.vm.pairs())
                    .chain(self.memory.pairs())
                    .chain(self.fixes.pairs())
                    .chain(self.breakdown.pairs())
                    .filter_map(|(key, value)| Some((key, value?))),
            )
            .extend_pairs(self.toggled.iter().map(|selector| ("toggle", selector.to_string())))
            .extend_pairs(self.selected.iter().map(|selector| ("select", selector.to_string())))
            .extend_pairs(self.excluded.iter().map(|name| ("exclude", name)))
            .finish();
        format!("#/{}?{query}", name_of(&SCREENS, self.screen).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use hg_protocol::InstanceSort;
    use hg_protocol::{Address, Layout, Reachability, Selector, Space};
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    /// As users have it stored: change the reader, never this text.
    const VERSION_1_LINK: &str = "#/classes?v=1&dump=2&layout=8%2F4%2F12%2F16&filter=shop+-%26%23&\
         group=loader&assignable=1&\
         sort=name&reversed=1&instance-sort=address&instance-reversed=1&toggle=loader%3A0x0&select=byte%5B%\
         5D&select=class%3A0xffffffffffffff00&select=package%3Ashop&select=subclasses%3A0x10&select=all%3A&\
         select=name%3Aall%3A&held=soft&paths=1&open=ffffffff.1&tree-sort=count&tree-reversed=1&icicle=1&\
         zoom=0x20&object=0x30&tab=referrers&object-open=a&exclude=shop.Cart&exclude=a.B%24C.d";

    #[wasm_bindgen_test]
    fn a_version_1_link_holds_the_whole_view() {
        let route = Route {
            screen: Screen::Classes,
            is_newer: false,
            dump: 1,
            layout: Some(Layout { header: 8, reference: 4, array_header: 12, alignment: 16 }),
            filter: "shop -&#".into(),
            grouping: Grouping::Loader,
            assignable: true,
            sort: ClassSort::Name,
            reversed: true,
            toggled: vec![Selector::Loader(Address(0))],
            selected: vec![
                Selector::Name("byte[]".into()),
                Selector::Class(Address(0xffff_ffff_ffff_ff00)),
                Selector::Package("shop".into()),
                Selector::Subclasses(Address(16)),
                Selector::All,
                Selector::Name("all:".into()),
            ],
            instance_sort: InstanceSort::Address,
            instances_reversed: true,
            reachability: Some(Reachability::Soft),
            shows_paths: true,
            opened: vec![u32::MAX, 1],
            tree_sort: hg_protocol::TreeSort::Count,
            tree_reversed: true,
            shows_icicle: true,
            zoom: Some(Address(32)),
            object: Some(Address(48)),
            tab: Tab::Referrers,
            opened_in_inspector: vec![10],
            excluded: vec!["shop.Cart".into(), "a.B$C.d".into()],
            ..Route::default()
        };
        assert_eq!(Route::parse(VERSION_1_LINK), route);
        assert_eq!(Route::parse(&route.href()), route);
    }

    #[wasm_bindgen_test]
    fn a_version_1_link_holds_a_query_and_a_heap() {
        let route = Route {
            screen: Screen::Query,
            sort: ClassSort::Native,
            space: Some(Space::Zygote),
            query: "SELECT *\nFROM \"a&b\"".into(),
            is_within_query: true,
            hides_values: true,
            ..Route::default()
        };
        assert_eq!(
            Route::parse(
                "#/query?v=1&sort=native&android-heap=zygote&query=SELECT+*%0AFROM+%22a%26b%22&in-query=1&\
                 hide=1"
            ),
            route
        );
        assert_eq!(Route::parse(&route.href()), route);
    }

    #[wasm_bindgen_test]
    fn nonsense_falls_back_and_a_later_version_is_noticed() {
        assert_eq!(Route::parse("#/?dump=-1&layout=1/2/3/4&sort=%ff&&="), Route::default());
        assert!(Route::parse("#/dominators?v=2").is_newer);
    }
}
