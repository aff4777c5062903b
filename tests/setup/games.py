"""Game folders, with jars whose descriptors have the shape of the real ones."""

import json
import zipfile

FORGE_TLM = """
modLoader = "javafml"
[[mods]]
modId = "touhou_little_maid"
version = "${{file.jarVersion}}"
[[dependencies.touhou_little_maid]]
modId = "forge"
versionRange = "[46,)"
[[dependencies.touhou_little_maid]]
modId = "minecraft"
versionRange = "{minecraft}"
"""
NEOFORGE_MOD = """
modLoader = "javafml"
[[mods]]
    modId = "{id}"
    version = "{version}"
[[dependencies."{id}"]]
    modId = "neoforge"
[[dependencies."{id}"]]
    modId = "minecraft"
    versionRange = "{minecraft}"
[[dependencies."{id}"]]
    modId = "touhou_little_maid"
"""


def write_jar(file, entries, compression=zipfile.ZIP_DEFLATED):
    file.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(file, "w", compression) as jar:
        for name, content in entries.items():
            jar.writestr(zipfile.ZipInfo(name), content, compression)
    return file


def forge_tlm(version="1.5.3-forge+mc1.20.1", minecraft="[1.20,1.20.2)"):
    manifest = f"Manifest-Version: 1.0\r\nImplementation-Version: {version}\r\n"
    return {"META-INF/mods.toml": FORGE_TLM.format(minecraft=minecraft), "META-INF/MANIFEST.MF": manifest}


def neoforge_mod(version="1.5.3-neoforge+mc1.21.1", minecraft="[1.21.1,1.21.2)", id="touhou_little_maid"):
    return {"META-INF/neoforge.mods.toml": NEOFORGE_MOD.format(id=id, version=version, minecraft=minecraft)}


def fabric_tlm():
    return {"fabric.mod.json": json.dumps({"id": "touhou_little_maid", "version": "0.7.0-forge1.5.2"})}


def make_game(folder, tlm=None, name="[车万女仆] tlm.jar"):
    """Beside TLM it has an add-on, whose file's name and descriptor both mention TLM."""
    write_jar(folder / "mods" / name, tlm or neoforge_mod())
    write_jar(folder / "mods" / "touhoulittlemaid-addon.jar", neoforge_mod("9", id="add_on"))
    return folder
