"""A VRM's own maps are used, and a file that cannot be imported is refused with its cause and remedy."""

import json

import bpy
import numpy as np
import pytest

from genetic_addon import GeneticError, crowd, inspect
from genetic_addon.body.anatomy.model import describe
from genetic_addon.body.mesh.parts import Key
from genetic_addon.body.wardrobe.roles import performance_keys
from genetic_addon.diagnostics import GeneticWarning
from genetic_addon.formats.gltf.chunks import join_glb, split_glb
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.loaded_species import load_species
from genetic_addon.jobs.simulate.performance import face_library
from genetic_addon.math3d.colour import srgb_to_linear
from support.data import real
from support.toy import add_key, bump, make_toy, save, shader

HUMANOID = {"hips": "Hips", "head": "Head"} | {
    side + role: f"{role}.{side[0].upper()}"
    for side in ("left", "right")
    for role in ("UpperArm", "UpperLeg", "LowerLeg", "Foot")
}
KEYS = ("k1", "k2", "k3", "belly_size")


def exported(path, edit=lambda gltf: None):
    """The open scene as a binary glTF, whose JSON `edit` may change."""
    bpy.ops.export_scene.gltf(filepath=str(path.with_suffix(".glb")))
    gltf, rest = split_glb(path.with_suffix(".glb").read_bytes())
    edit(gltf)
    path.write_bytes(join_glb(gltf, rest))
    bpy.ops.wm.read_homefile(use_empty=True)
    return path


def avatar(path, version, humanoid=HUMANOID):
    toy = make_toy(keys=False, wardrobe=False)
    for number, name in enumerate(KEYS):
        add_key(toy.body, name, bump((0, -0.09, 1.65 - 0.1 * number), 0.12, (0, -0.005, 0)))
    toy.rig.rotation_euler.z = np.pi * (version == 0)

    def edit(gltf):
        nodes = {node["name"]: number for number, node in enumerate(gltf["nodes"])}
        if version == 0:
            gltf["meshes"][0]["primitives"][0]["extras"] = gltf["meshes"][0].pop("extras")
            binds = {"joy": {0: 100, 1: 40}, "blink": {1: 100}, "a": {2: 100, 9: 100}}
            groups = [
                {"presetName": name, "binds": [{"mesh": 0, "index": i, "weight": w} for i, w in own.items()]}
                for name, own in binds.items()
            ]
            bones = [{"bone": role, "node": nodes[name]} for role, name in humanoid.items()]
            vrm = {
                "VRM": {"humanoid": {"humanBones": bones}, "blendShapeMaster": {"blendShapeGroups": groups}}
            }
        else:
            binds = {"happy": {0: 1, 1: 0.4}, "blink": {1: 1}, "aa": {2: 1}}
            preset = {
                name: {
                    "morphTargetBinds": [
                        {"node": nodes["Body"], "index": i, "weight": w} for i, w in own.items()
                    ]
                }
                for name, own in binds.items()
            }
            bones = {role: {"node": nodes[name]} for role, name in humanoid.items()}
            vrm = {"VRMC_vrm": {"humanoid": {"humanBones": bones}, "expressions": {"preset": preset}}}
        gltf.update(extensions=vrm, extensionsUsed=list(vrm), extensionsRequired=list(vrm))

    return exported(path, edit)


@pytest.mark.parametrize("version", [0, 1])
def test_a_vrm_faces_forward_and_its_expressions_are_no_genes(scene, tmp_path, version):
    loaded = load_species(Recipe(source=avatar(tmp_path / "avatar.VRM", version)))
    skeleton = loaded.template.skeleton
    assert skeleton.heads[skeleton.index["Foot.L"]] == pytest.approx((0.1, 0, 0.08), abs=1e-4)
    assert "belly_size" in loaded.species.genes and not any(key in loaded.species.genes for key in KEYS[:3])
    library, _ = face_library(loaded.compiled, {})
    assert library["happy"].keys == {"k1": 1, "k2": 0.4}
    assert (library["blink"].keys, library["aa"].keys) == ({"k2": 1}, {"k3": 1})
    assert "happy" in library["content"].mix


def test_the_humanoid_map_overrules_guessing_and_yields_to_the_artist(scene, tmp_path):
    path = avatar(tmp_path / "avatar.vrm", 1, HUMANOID | {"head": "Neck"})

    def anatomy(**hints):
        template = load_species(Recipe(source=path, tables={"anatomy": hints})).template
        return describe(template.anatomy, template.skeleton)

    assert anatomy()["head"] == "Neck"
    corrected = anatomy(head="Head", limbs=[{"bone": "UpperArm.L", "kind": "wing"}])
    assert corrected["head"] == "Head"
    assert [limb["kind"] for limb in corrected["limbs"]] == ["wing", "wing", "leg", "leg"]


def test_a_damaged_map_is_refused(scene, tmp_path):
    make_toy(keys=False, wardrobe=False)
    vrm = {"VRM": {"humanoid": {"humanBones": [{"bone": "hips", "node": 999}]}}}
    with pytest.raises(GeneticError, match=r"bone map.*Export the VRM again"):
        inspect(exported(tmp_path / "avatar.vrm", lambda gltf: gltf.update(extensions=vrm)))


def test_a_real_vrm_has_no_gene_that_moves_its_face_or_hides_its_earrings(scene):
    report = inspect(real("people/vrm/Godette.vrm"))
    assert len(report["expressions"]) == 15 and not report["warnings"]


def test_japanese_names_of_expressions_stay_keys():
    acting = ["あ", "お２", "ん", "まばたき", "ｳｨﾝｸ２右", "困る", "にやり", "照れ", "下", "口角上げ"]
    shaping = ["鼻の高さ", "あご", "身長", "胸", "上半身"]
    keys = dict.fromkeys([*acting, *shaping], Key(np.zeros(1, int), np.ones((1, 3))))
    assert list(performance_keys(keys)) == acting


def test_the_keys_of_a_deformer_that_opens_the_teeth_are_no_genes():
    names = ["teeth.MouthOpen", "teeth.CurlUp", "teeth_size", "face.Smile", "face.NoseWidth"]
    acting = performance_keys(dict.fromkeys(names, Key(np.zeros(1, int), np.ones((1, 3)))))
    assert acting.keys() == {"teeth.MouthOpen", "teeth.CurlUp", "face.Smile"}


def test_a_person_written_in_centimetres_gets_a_real_height(scene, tmp_path):
    make_toy(keys=False, wardrobe=False).rig.scale = (100, 100, 100)
    assert inspect(save(tmp_path / "giant.blend"))["size"] > 170
    report = inspect(exported(tmp_path / "person.glb"))
    assert (
        report["size"] == pytest.approx(1.72, abs=0.01) and "centimetres" in report["warnings"][0]["reason"]
    )


@pytest.mark.parametrize(
    ("extension", "named"), [("KHR_texture_basisu", "KTX2.*PNG"), ("ACME_fur", "ACME_fur.*without it")]
)
def test_a_required_extension_that_blender_lacks_is_named(scene, tmp_path, extension, named):
    make_toy(keys=False, wardrobe=False)
    needs = {"extensionsUsed": [extension], "extensionsRequired": [extension]}
    with pytest.raises(GeneticError, match=named):
        inspect(exported(tmp_path / "person.glb", lambda gltf: gltf.update(needs)))


def test_meshopt_compression_is_named_where_it_cannot_be_decoded(scene):
    """The bpy module of 5.2 knows the extension, but is built without its decoder."""
    with pytest.raises(GeneticError, match=r"meshopt compression.*Blender 5\.2.*gltf-transform"):
        inspect(real("people/valid/Hispanic_M_1_Casual.meshopt.glb"))


@pytest.mark.parametrize(("module", "name"), [("io_scene_gltf2", "a.vrm"), ("io_scene_fbx", "a.fbx")])
def test_a_disabled_importer_is_named(scene, tmp_path, module, name):
    import addon_utils  # It exists only once bpy is imported.

    (tmp_path / name).touch()
    addon_utils.disable(module)
    try:
        with pytest.raises(GeneticError, match=r"format', which is disabled.*Preferences"):
            inspect(tmp_path / name)
    finally:
        addon_utils.enable(module)


def test_a_missing_library_is_named(scene, tmp_path):
    library = tmp_path / "props.blend"
    bpy.data.libraries.write(str(library), {bpy.data.collections.new("Props")})
    bpy.ops.wm.read_homefile(use_empty=True)
    make_toy(keys=False, wardrobe=False)
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.collections = ["Props"]
    bpy.context.scene.collection.children.link(wanted.collections[0])
    path = save(tmp_path / "shot.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    library.unlink()
    with pytest.warns(GeneticWarning, match=r"props\.blend"):
        inspect(path)


def painted_glb(folder, used=True, blended=True):
    """A purple toy's exported mesh and its record. Blended, one vertex is paler than the rest."""
    mesh = make_toy(keys=False, wardrobe=False).body.data
    paint = mesh.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
    paint.data.foreach_set("color", (0.5, 0.25, 0.5, 1) * len(mesh.vertices))
    paint.data[-1].color[1] += 0.1 * blended
    mesh.color_attributes.default_color_name = "Paint"
    if used:
        material = mesh.materials[0]
        source = material.node_tree.nodes.new("ShaderNodeVertexColor")
        material.node_tree.links.new(source.outputs["Color"], shader(material).inputs["Base Color"])
    made = crowd(save(folder / "toy.blend"), count=1, out=folder / "crowd", file_format="glb")
    bpy.ops.import_scene.gltf(filepath=str(made.files[0]))
    (written,) = [item.data for item in bpy.context.selected_objects if item.type == "MESH"]
    return written, json.loads(made.manifest.read_text("utf-8"))["characters"][0]


@pytest.mark.parametrize("used", [False, True])
def test_a_glb_has_as_vertex_colours_only_what_a_material_shows(scene, tmp_path, used):
    written, _ = painted_glb(tmp_path, used)
    # Engines multiply the first set into the base colour.
    first = next((layer.data[0].color[:3] for layer in written.color_attributes), (1, 1, 1))
    assert first == pytest.approx((0.5, 0.25, 0.5) if used else (1, 1, 1), abs=0.01)


def test_plain_vertex_colours_that_a_gene_changes_become_a_texture_and_the_uvs_are_kept(scene, tmp_path):
    written, person = painted_glb(tmp_path, blended=False)
    (image,) = [node.image for node in written.materials[0].node_tree.nodes if node.type == "TEX_IMAGE"]
    palette, own = (np.array([uv.vector[:] for uv in layer.uv]) for layer in written.uv_layers)
    columns, rows = (palette * image.size).astype(int).T
    shown = np.array(image.pixels).reshape(*image.size, 4)[rows, columns, :3]
    assert person["age"] < 45 and not written.color_attributes  # Older skin fades.
    assert np.abs(srgb_to_linear(shown) - person["genes"]["skin_colour"]).max() < 0.01
    assert np.ptp(own, axis=0).min() > 0.9
