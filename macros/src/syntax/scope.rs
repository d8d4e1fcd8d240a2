//! The items that an attribute can see.

use super::Function;
use super::types::generic_names;
use crate::library::paths::is_cfg;
use crate::library::{Fact, Name};
use std::collections::HashMap;
use std::rc::Rc;
use syn::{
    Attribute, Block, Expr, Fields, Generics, Ident, ImplItem, ImplItemFn, Item, ItemImpl,
    Signature, Type, UseTree,
};

#[derive(Clone)]
pub enum Declaration {
    Struct(Fields, Vec<Attribute>),
    Alias(Type),
    /// A constant with its value, or a static.
    Value(Type, Option<Rc<Expr>>),
    Function(Rc<Definition>),
    /// It hides an outer item, and shows nothing.
    Opaque,
}

pub struct Definition {
    pub attributes: Vec<Attribute>,
    pub signature: Signature,
    pub block: Block,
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
    /// The `impl`s of traits.
    implementations: Vec<ItemImpl>,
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
        let mut implementations = Vec::new();
        for item in items {
            let (name, attributes, declaration) = match item {
                Item::Struct(it) if is_plain(&it.generics) => (
                    Key::Type(it.ident.to_string()),
                    &it.attrs,
                    Declaration::Struct(it.fields.clone(), it.attrs.clone()),
                ),
                Item::Type(it) if is_plain(&it.generics) => (
                    Key::Type(it.ident.to_string()),
                    &it.attrs,
                    Declaration::Alias((*it.ty).clone()),
                ),
                Item::Const(it) => (
                    Key::Value(it.ident.to_string()),
                    &it.attrs,
                    Declaration::Value((*it.ty).clone(), Some(Rc::new((*it.expr).clone()))),
                ),
                Item::Static(it) => (
                    Key::Value(it.ident.to_string()),
                    &it.attrs,
                    Declaration::Value((*it.ty).clone(), None),
                ),
                Item::Fn(it) => (
                    Key::Value(it.sig.ident.to_string()),
                    &it.attrs,
                    function(&it.attrs, &it.sig, &it.block),
                ),
                Item::Impl(block) => {
                    declarations.extend(associated(block));
                    let is_seen = block.trait_.is_some() && !block.attrs.iter().any(is_cfg);
                    implementations.extend(is_seen.then(|| block.clone()));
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
        if declarations.is_empty() {
            return outer;
        }
        Scope(Some(Rc::new(Level { declarations, implementations, outer })))
    }

    /// The scope of an `impl`'s methods, which also see one another.
    pub fn inside_impl(&self, block: &ItemImpl) -> Self {
        let mut declarations = HashMap::from_iter(associated(block));
        // Its fields are out of sight, unless a module's attribute has seen them.
        let this = owner(block).map(Key::Type).filter(|name| self.find(name).is_none());
        declarations.extend(this.map(|name| (name, Declaration::Struct(Fields::Unit, Vec::new()))));
        self.with(declarations)
    }

    fn with(&self, declarations: HashMap<Key, Declaration>) -> Self {
        Scope(Some(Rc::new(Level {
            declarations,
            implementations: Vec::new(),
            outer: self.clone(),
        })))
    }

    /// A declaration, and the scope in which its own types are written.
    pub fn find(&self, name: &Key) -> Option<(&Declaration, &Scope)> {
        let level = self.0.as_ref()?;
        level.declarations.get(name).map(|found| (found, self)).or_else(|| level.outer.find(name))
    }

    /// Whether `name` has one meaning in both, as far as they show.
    pub fn agrees_with(&self, other: &Scope, name: &Key) -> bool {
        let [own, others] =
            [self, other].map(|it| it.find(name).map(|(it, _)| std::ptr::from_ref(it)));
        own == others
    }

    /// The same, in which `Self` is the type `name`.
    pub fn of_owner(&self, name: &str) -> Self {
        self.of_self(&syn::parse_str(name).unwrap_or_else(|_| syn::parse_quote!(_)))
    }

    pub fn of_self(&self, this: &Type) -> Self {
        self.with(HashMap::from([(Key::Type("Self".into()), Declaration::Alias(this.clone()))]))
    }

    /// Each method of a trait's `impl` in sight, with that `impl` and its scope.
    pub fn trait_methods(&self) -> impl Iterator<Item = (&ItemImpl, &ImplItemFn, &Scope)> {
        let scopes = std::iter::successors(Some(self), |it| Some(&it.0.as_ref()?.outer));
        let blocks = scopes.flat_map(|scope| {
            scope.0.iter().flat_map(|it| &it.implementations).map(move |it| (it, scope))
        });
        blocks.flat_map(|(block, scope)| {
            block.items.iter().filter_map(move |it| {
                if let ImplItem::Fn(it) = it { Some((block, it, scope)) } else { None }
            })
        })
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

fn function(attributes: &[Attribute], signature: &Signature, block: &Block) -> Declaration {
    let (attributes, signature, block) = (attributes.to_vec(), signature.clone(), block.clone());
    match signature.asyncness {
        Some(_) => Declaration::Opaque,
        None => Declaration::Function(Rc::new(Definition { attributes, signature, block })),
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
            ImplItem::Fn(it) => (
                &it.sig.ident,
                &it.attrs,
                function(&[&block.attrs[..], &it.attrs].concat(), &it.sig, &it.block),
            ),
            ImplItem::Const(it) => (
                &it.ident,
                &it.attrs,
                Declaration::Value(it.ty.clone(), Some(Rc::new(it.expr.clone()))),
            ),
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
            let constant = Declaration::Value(syn::parse_quote!(#float), None);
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
