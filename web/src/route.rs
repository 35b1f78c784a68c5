//! The view, as the URL's fragment holds it. Links are stored, so every later release must read these.

use std::rc::Rc;

use gloo::events::EventListener;
use gloo::utils::{history, window};
use hg_protocol::{ClassSort, ClassView, Grouping, InstanceSort, InstanceView, Layout, Selection, Selector};
use wasm_bindgen::JsValue;
use yew::prelude::*;

const VERSION: u32 = 1;

const GROUPINGS: [(Grouping, &str); 3] =
    [(Grouping::Package, "package"), (Grouping::Loader, "loader"), (Grouping::Superclass, "superclass")];
const CLASS_SORTS: [(ClassSort, &str); 3] =
    [(ClassSort::Instances, "instances"), (ClassSort::Name, "name"), (ClassSort::Loader, "loader")];
const INSTANCE_SORTS: [(InstanceSort, &str); 2] =
    [(InstanceSort::Address, "address"), (InstanceSort::Class, "class")];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Screen {
    #[default]
    Start,
    Classes,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Route {
    pub(crate) screen: Screen,
    /// The link comes from a later release, and may mean more than was understood.
    pub(crate) is_newer: bool,
    /// Counted from 0, in the order of opening.
    pub(crate) dump: usize,
    pub(crate) layout: Option<Layout>,
    pub(crate) filter: String,
    pub(crate) grouping: Grouping,
    pub(crate) assignable: bool,
    pub(crate) sort: ClassSort,
    pub(crate) reversed: bool,
    pub(crate) toggled: Vec<Selector>,
    pub(crate) selected: Vec<Selector>,
    pub(crate) instance_sort: InstanceSort,
    pub(crate) instances_reversed: bool,
}

fn name_of<T: PartialEq>(names: &[(T, &'static str)], value: T) -> Option<String> {
    names.iter().find(|entry| entry.0 == value).map(|entry| entry.1.into())
}

fn named<T: Copy + Default>(names: &[(T, &str)], name: &str) -> T {
    names.iter().find(|entry| entry.1 == name).map(|entry| entry.0).unwrap_or_default()
}

impl Route {
    pub(crate) fn parse(fragment: &str) -> Route {
        let (path, query) = fragment.split_once('?').unwrap_or((fragment, ""));
        let mut route = Route {
            screen: if path == "#/classes" { Screen::Classes } else { Screen::Start },
            ..Route::default()
        };
        for (key, value) in form_urlencoded::parse(query.as_bytes()) {
            match &*key {
                "v" => route.is_newer = value.parse().is_ok_and(|version: u32| version > VERSION),
                "dump" => route.dump = value.parse::<usize>().unwrap_or(1).saturating_sub(1),
                "layout" => route.layout = value.parse().ok(),
                "filter" => route.filter = value.into(),
                "group" => route.grouping = named(&GROUPINGS, &value),
                "assignable" => route.assignable = value == "1",
                "sort" => route.sort = named(&CLASS_SORTS, &value),
                "reversed" => route.reversed = value == "1",
                "toggle" => route.toggled.extend(value.parse()),
                "select" => route.selected.extend(value.parse()),
                "instance-sort" => route.instance_sort = named(&INSTANCE_SORTS, &value),
                "instance-reversed" => route.instances_reversed = value == "1",
                _ => {}
            }
        }
        route
    }

    pub(crate) fn href(&self) -> String {
        let flag = |is_set: bool| is_set.then(|| "1".to_string());
        let singles = [
            ("v", Some(VERSION.to_string())),
            ("dump", (self.dump > 0).then(|| (self.dump + 1).to_string())),
            ("layout", self.layout.map(|layout| layout.to_string())),
            ("filter", (!self.filter.is_empty()).then(|| self.filter.clone())),
            ("group", name_of(&GROUPINGS, self.grouping)),
            ("assignable", flag(self.assignable)),
            ("sort", name_of(&CLASS_SORTS, self.sort)),
            ("reversed", flag(self.reversed)),
            ("instance-sort", name_of(&INSTANCE_SORTS, self.instance_sort)),
            ("instance-reversed", flag(self.instances_reversed)),
        ];
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(singles.into_iter().filter_map(|(key, value)| Some((key, value?))))
            .extend_pairs(self.toggled.iter().map(|selector| ("toggle", selector.to_string())))
            .extend_pairs(self.selected.iter().map(|selector| ("select", selector.to_string())))
            .finish();
        format!("#/{}?{query}", if self.screen == Screen::Classes { "classes" } else { "" })
    }

    pub(crate) fn with(&self, change: impl FnOnce(&mut Route)) -> Route {
        let mut route = self.clone();
        change(&mut route);
        route
    }

    pub(crate) fn class_view(&self) -> ClassView {
        ClassView {
            filter: self.filter.clone(),
            grouping: self.grouping,
            assignable: self.is_assignable(),
            sort: self.sort,
            reversed: self.reversed,
            // What a filter finds should be seen, and a lone `Object` row says nothing.
            open_depth: if self.filter.trim().is_empty() {
                (self.grouping == Grouping::Superclass).into()
            } else {
                u32::MAX
            },
            toggled: self.toggled.clone(),
        }
    }

    /// In a group, assignable figures would count an object in several rows of one sum.
    pub(crate) fn is_assignable(&self) -> bool {
        self.assignable && self.grouping == Grouping::Class
    }

    pub(crate) fn instance_view(&self) -> InstanceView {
        let is_group = |selector: &Selector| !matches!(selector, Selector::Name(_) | Selector::Class(_));
        let filter = if self.selected.iter().any(is_group) { self.filter.clone() } else { String::new() };
        let selection =
            Selection { selectors: self.selected.clone(), assignable: self.is_assignable(), filter };
        InstanceView { selection, sort: self.instance_sort, reversed: self.instances_reversed }
    }
}

/// The current route, and the means to leave it.
#[derive(Clone, PartialEq)]
pub(crate) struct Navigator(UseStateHandle<Rc<Route>>);

impl std::ops::Deref for Navigator {
    type Target = Route;

    fn deref(&self) -> &Route {
        &self.0
    }
}

impl Navigator {
    pub(crate) fn go(&self, change: impl FnOnce(&mut Route)) {
        let route = self.with(change);
        if route != **self {
            let _ = history().push_state_with_url(&JsValue::NULL, "", Some(&route.href()));
            self.0.set(Rc::new(route));
        }
    }

    /// For steps too small to come back to, such as a key press.
    pub(crate) fn replace(&self, change: impl FnOnce(&mut Route)) {
        let route = self.with(change);
        let _ = history().replace_state_with_url(&JsValue::NULL, "", Some(&route.href()));
        self.0.set(Rc::new(route));
    }

    pub(crate) fn callback<T>(&self, change: impl Fn(&mut Route, T) + 'static) -> Callback<T> {
        let navigator = self.clone();
        Callback::from(move |input| navigator.go(|route| change(route, input)))
    }
}

#[hook]
pub(crate) fn use_navigator() -> Navigator {
    let current = || Rc::new(Route::parse(&window().location().hash().unwrap_or_default()));
    let route = use_state_eq(current);
    let setter = route.setter();
    use_effect_with((), move |()| {
        let listener = EventListener::new(&window(), "hashchange", move |_| setter.set(current()));
        || drop(listener)
    });
    Navigator(route)
}

#[cfg(test)]
mod tests {
    use hg_protocol::Address;
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    /// As users have it stored: change the reader, never this text.
    const VERSION_1_LINK: &str = "#/classes?v=1&dump=2&layout=8%2F4%2F12%2F16&filter=shop+-%26%23&group=loader\
        &assignable=1&sort=name&reversed=1&instance-sort=address&instance-reversed=1&toggle=loader%3A0x0\
        &select=byte%5B%5D&select=class%3A0xffffffffffffff00&select=package%3Ashop&select=subclasses%3A0x10\
        &select=all%3A&select=name%3Aall%3A";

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
        };
        assert_eq!(Route::parse(VERSION_1_LINK), route);
        assert_eq!(Route::parse(&route.href()), route);
    }

    #[wasm_bindgen_test]
    fn nonsense_falls_back_and_a_later_version_is_noticed() {
        assert_eq!(Route::parse("#/?dump=-1&layout=1/2/3/4&sort=%ff&&="), Route::default());
        assert!(Route::parse("#/dominators?v=2").is_newer);
    }
}
