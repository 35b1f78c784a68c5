//! Keeps the route and the browser's history in step.

use std::rc::Rc;

use gloo::events::EventListener;
use gloo::utils::{history, window};
use wasm_bindgen::JsValue;
use yew::prelude::*;

use crate::route::Route;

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
