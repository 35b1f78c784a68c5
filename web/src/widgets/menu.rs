//! A button with a panel that closes on Escape, or on a click elsewhere.

use gloo::events::EventListener;
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) title: Html,
    pub(crate) children: Html,
}

#[component]
pub(crate) fn Menu(props: &Props) -> Html {
    let menu = use_node_ref();
    use_effect_with(menu.clone(), |menu| {
        let listeners = ["pointerdown", "keydown"].map(|kind| {
            let menu = menu.clone();
            EventListener::new(&gloo::utils::document(), kind, move |event| {
                let Some(menu) = menu.cast::<Element>() else { return };
                let closes = match event.dyn_ref::<KeyboardEvent>() {
                    Some(key) => key.key() == "Escape",
                    None => !menu.contains(event.target().as_ref().and_then(JsCast::dyn_ref)),
                };
                if closes {
                    let _ = menu.remove_attribute("open");
                }
            })
        });
        || drop(listeners)
    });
    html! {
        <details class="menu" ref={menu}>
            <summary>{ props.title.clone() }</summary>
            <div class="panel">{ props.children.clone() }</div>
        </details>
    }
}
