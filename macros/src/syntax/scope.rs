//! The items that an attribute can see.

use super::Function;
use super::types::generic_names;
use crate::library::paths::is_cfg;
use crate::library::{Fact, Name};
use std::collections::HashMap;
use std::rc::Rc;
use syn::{Attribute, Fields, Generics, Ident, ImplItem, Item, ItemImpl, Signature, Type, UseTree};

pub enum Declaration {
    Struct(Fields),
    Alias(Type),
    /// A constant or a static.
    Value(Type),
    Function(Signature),
    /// It hides an outer item, and shows nothing.
    Opaque,
}

/// Types and values have a namespace each. An associated item is named `Owner::item`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Type(String),
    Value(String),
}

#[derive(Clone, Default)]
pub struct Scope(Option<Rc<Level>>);

struct Level {
    declarations: HashMap<Key, Declaration>,
    outer: Scope,
}

impl Scope {
    /// That of a function's body.
    pub fn around(function: &Function) -> Self {
        let generics = function.generics_in_scope();
        let hidden = generic_names(&generics).into_iter().flat_map(opaque);
        let this = function.owner.as_ref().and_then(|owner| owner.self_type.clone());
        let this = this.map_or(Declaration::Opaque, Declaration::Alias);
        function.scope.with(hidden.chain([(Key::Type("Self".into()), this)]).collect())
    }

    /// The scope inside a module or a block that has these items.
    pub fn inside<'i>(&self, items: impl IntoIterator<Item = &'i Item>) -> Self {
        let (mut declarations, mut outer) = (HashMap::new(), self.clone());
        for item in items {
            let (name, attributes, declaration) = match item {
                Item::Struct(it) if is_plain(&it.generics) => (
                    Key::Type(it.ident.to_string()),
                    &it.attrs,
                    Declaration::Struct(it.fields.clone()),
                ),
                Item::Type(it) if is_plain(&it.generics) => (
                    Key::Type(it.ident.to_string()),
                    &it.attrs,
                    Declaration::Alias((*it.ty).clone()),
                ),
                Item::Const(syn::ItemConst { ident, attrs, ty, .. })
                | Item::Static(syn::ItemStatic { ident, attrs, ty, .. }) => {
                    (Key::Value(ident.to_string()), attrs, Declaration::Value((**ty).clone()))
                }
                Item::Fn(it) => {
                    (Key::Value(it.sig.ident.to_string()), &it.attrs, function(&it.sig))
                }
                Item::Impl(block) => {
                    declarations.extend(associated(block));
                    continue;
                }
                Item::Struct(syn::ItemStruct { ident, .. })
                | Item::Enum(syn::ItemEnum { ident, .. })
                | Item::Type(syn::ItemType { ident, .. })
                | Item::Mod(syn::ItemMod { ident, .. }) => {
                    declarations.insert(Key::Type(ident.to_string()), Declaration::Opaque);
                    continue;
                }
                Item::Use(import) => {
                    if imports(&import.tree, &[], &mut declarations) {
                        outer = Scope::default();
                    }
                    continue;
                }
                _ => continue,
            };
            declarations.insert(name, unless_conditional(attributes, declaration));
        }
        if declarations.is_empty() { outer } else { outer.with(declarations) }
    }

    /// The scope of an `impl`'s methods, which also see one another.
    pub fn inside_impl(&self, block: &ItemImpl) -> Self {
        let mut declarations = HashMap::from_iter(associated(block));
        // Its fields are out of sight, unless a module's attribute has seen them.
        let this = owner(block).map(Key::Type).filter(|name| self.find(name).is_none());
        declarations.extend(this.map(|name| (name, Declaration::Struct(Fields::Unit))));
        self.with(declarations)
    }

    fn with(&self, declarations: HashMap<Key, Declaration>) -> Self {
        Scope(Some(Rc::new(Level { declarations, outer: self.clone() })))
    }

    /// A declaration, and the scope in which its own types are written.
    pub fn find(&self, name: &Key) -> Option<(&Declaration, &Scope)> {
        let level = self.0.as_ref()?;
        level.declarations.get(name).map(|found| (found, self)).or_else(|| level.outer.find(name))
    }

    /// The same, in which `Self` is the type `name`.
    pub fn of_owner(&self, name: &str) -> Self {
        let this = syn::parse_str(name).map_or(Declaration::Opaque, Declaration::Alias);
        self.with(HashMap::from([(Key::Type("Self".into()), this)]))
    }

    /// The same, inside an item with these parameters.
    pub fn hiding(&self, generics: &Generics) -> Self {
        self.with(generic_names(generics).into_iter().flat_map(opaque).collect())
    }
}

fn is_plain(generics: &Generics) -> bool {
    generic_names(generics).is_empty()
}

fn opaque(name: &Ident) -> [(Key, Declaration); 2] {
    [Key::Type, Key::Value].map(|space| (space(name.to_string()), Declaration::Opaque))
}

fn function(signature: &Signature) -> Declaration {
    match signature.asyncness {
        Some(_) => Declaration::Opaque,
        None => Declaration::Function(signature.clone()),
    }
}

/// Under another `cfg`, the name may be another item's.
fn unless_conditional(attributes: &[Attribute], declaration: Declaration) -> Declaration {
    if attributes.iter().any(is_cfg) { Declaration::Opaque } else { declaration }
}

/// The type of an inherent `impl`. A trait's items may be hidden by some that are out of sight.
fn owner(block: &ItemImpl) -> Option<String> {
    let Type::Path(ty) = &*block.self_ty else { return None };
    let is_seen = block.trait_.is_none() && !block.attrs.iter().any(is_cfg);
    ty.path.get_ident().filter(|_| is_seen && is_plain(&block.generics)).map(Ident::to_string)
}

fn associated(block: &ItemImpl) -> impl Iterator<Item = (Key, Declaration)> {
    let owner = owner(block);
    block.items.iter().filter_map(move |item| {
        let (name, attributes, declaration) = match item {
            ImplItem::Fn(it) => (&it.sig.ident, &it.attrs, function(&it.sig)),
            ImplItem::Const(it) => (&it.ident, &it.attrs, Declaration::Value(it.ty.clone())),
            _ => return None,
        };
        let name = Key::Value(format!("{}::{name}", owner.as_ref()?));
        Some((name, unless_conditional(attributes, declaration)))
    })
}

/// Returns whether it has a glob, which may hide any outer item.
fn imports(tree: &UseTree, path: &[&Ident], declarations: &mut HashMap<Key, Declaration>) -> bool {
    let is_standard = path.first().is_some_and(|it| Name::of(it).is(Fact::StandardCrate));
    let name = match (tree, path) {
        (UseTree::Path(next), _) => {
            return imports(&next.tree, &[path, &[&next.ident]].concat(), declarations);
        }
        (UseTree::Group(group), _) => {
            return group
                .items
                .iter()
                .fold(false, |found, tree| imports(tree, path, declarations) | found);
        }
        (UseTree::Glob(_), _) => return true,
        (UseTree::Name(name), [_, float, consts])
            if is_standard && Name::of(consts) == Name::consts =>
        {
            let constant = Declaration::Value(syn::parse_quote!(#float));
            declarations.insert(Key::Value(name.ident.to_string()), constant);
            return false;
        }
        // It has the name that it is known by.
        (UseTree::Name(name), _) if is_standard && Name::of(&name.ident).is_standard_type() => {
            return false;
        }
        (UseTree::Name(name), _) => &name.ident,
        (UseTree::Rename(name), _) => &name.rename,
    };
    for (name, hidden) in opaque(name) {
        declarations.entry(name).or_insert(hidden);
    }
    false
}
