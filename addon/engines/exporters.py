"""Keeps our helpers and properties out of Blender's own glTF and FBX exports. The scene is not touched.

The FBX exporter has no hooks, and glTF's finds hooks only in add-ons that the preferences list, which a script's
`register()` does not do. So each exporter's `execute` is wrapped, and only while it runs is anything else replaced.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial, wraps
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType, SimpleNamespace
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Action, Context, Operator

from ..storage.properties import OUR_PROPERTIES
from .helpers import Helpers

_GUARD = "_smart_sockets_guard"


def register() -> None:
    _wrap_exporters()
    bpy.app.handlers.load_post.append(_wrap_exporters)


def unregister() -> None:
    bpy.app.handlers.load_post.remove(_wrap_exporters)
    for kind, _ in _exporters():
        guard = getattr(kind.execute, _GUARD, None)
        if guard is not None and guard.is_on:
            guard.is_on = False  # in case another add-on has wrapped ours, which must then stay
            if kind.execute is guard.wrapper:
                kind.execute = guard.original


@persistent
def _wrap_exporters(*_: Any) -> None:
    """Again for each file, since an exporter may be enabled after us."""
    for kind, leaving_out in _exporters():
        if not getattr(getattr(kind.execute, _GUARD, None), "is_on", False):
            _wrap(kind, leaving_out)


def _exporters() -> Iterator[tuple[Any, Callable[[Helpers], AbstractContextManager[None]]]]:
    for module, name, leaving_out in (
        ("io_scene_fbx", "ExportFBX", _out_of_fbx),
        ("io_scene_gltf2", "ExportGLTF2", _out_of_gltf),
    ):
        if (kind := getattr(sys.modules.get(module), name, None)) is not None:
            yield kind, leaving_out


def _wrap(kind: Any, leaving_out: Callable[[Helpers], AbstractContextManager[None]]) -> None:
    guard = SimpleNamespace(original=kind.execute, is_on=True)

    @wraps(guard.original)
    def execute(self: Operator, context: Context) -> Any:  # Blender counts the arguments
        if not guard.is_on:
            return guard.original(self, context)
        with leaving_out(Helpers(selected_only=self.use_selection)):
            return guard.original(self, context)

    guard.wrapper = execute
    setattr(execute, _GUARD, guard)
    kind.execute = execute


@contextmanager
def _replacing(module: ModuleType, **wrappers: Callable[..., Any]) -> Iterator[None]:
    """Each wrapper gets the module's own function first. One that this Blender lacks is passed over."""
    with ExitStack() as stack:
        for name, wrapper in wrappers.items():
            if (original := getattr(module, name, None)) is not None:
                stack.callback(setattr, module, name, original)
                setattr(module, name, partial(wrapper, original))
        yield


def _out_of_fbx(helpers: Helpers) -> AbstractContextManager[None]:
    def save_single(original: Callable[..., Any], *arguments: Any, context_objects: Any, **options: Any) -> Any:
        kept = [item for item in context_objects if item not in helpers.objects]
        bodies = [body for body in helpers.bodies if body.parent in kept and body not in kept]
        return original(*arguments, context_objects=kept + bodies, **options)

    def animation(original: Callable[..., Any], scene_data: Any, source: Any, *arguments: Any, **options: Any) -> Any:
        is_ours = isinstance(source, tuple) and any(block in helpers.actions for block in source)
        return None if is_ours else original(scene_data, source, *arguments, **options)

    def properties(original: Callable[..., Any], element: Any, owner: Any) -> Any:
        theirs = [(key, value) for key, value in owner.items() if not key.startswith(OUR_PROPERTIES)]
        return original(element, SimpleNamespace(items=lambda: theirs, bl_rna=owner.bl_rna))

    return _replacing(
        import_module("io_scene_fbx.export_fbx_bin"),
        save_single=save_single,
        fbx_animations_do=animation,
        fbx_data_element_custom_properties=properties,
    )


def _out_of_gltf(helpers: Helpers) -> AbstractContextManager[None]:
    def save(original: Callable[..., Any], context: Context, settings: dict[str, Any]) -> Any:
        settings["gltf_user_extensions"].append(_GltfHooks(helpers))
        return original(context, settings)

    name = "io_scene_gltf2.blender.exp.export"
    return _replacing(
        import_module(name if find_spec(name) else "io_scene_gltf2.blender.exp.gltf2_blender_export"), save=save
    )


class _GltfHooks:
    """A user extension of the glTF exporter, which calls these by their names."""

    def __init__(self, helpers: Helpers) -> None:
        self._helpers = helpers

    def gather_tree_filter_tag_hook(self, tree: Any, settings: dict[str, Any]) -> None:
        """A bone's node has its armature as its object."""
        for node in tree.nodes.values():
            if node.blender_object in self._helpers.objects:
                node.keep_tag = False
            elif node.blender_object in self._helpers.bodies:
                node.keep_tag = True

    def gather_actions_hook(self, item: Any, offered: Any, settings: dict[str, Any]) -> None:
        ours: set[Action] = self._helpers.actions
        if hasattr(offered, "blender_actions"):
            offered.blender_actions = [action for action in offered.blender_actions if action not in ours]
        else:  # actions have slots from Blender 4.4 on
            offered.actions = {key: uses for key, uses in offered.actions.items() if uses[0].action not in ours}

    def gather_gltf_extensions_hook(self, document: Any, settings: dict[str, Any]) -> None:
        for part in (*document.scenes, *document.nodes, *document.meshes, *document.animations):
            if isinstance(part.extras, dict):
                theirs = {key: value for key, value in part.extras.items() if not key.startswith(OUR_PROPERTIES)}
                part.extras = theirs or None
