"""Names for generated Python projects. None is a keyword or a module of the standard library."""

from synth.services.filesystem.material import words

PACKAGES = words("meshlab3d pointkit voxelworks scenecraft depthforge splatter shapeflow raystudio")
AREAS = words("""
    backbones cameras datasets encoders exporters geometry guidance heads lighting losses materials renderers
    samplers
""")
MODULES = words("""
    adaptive baseline batched cached coarse compact dense fused hybrid implicit legacy multiview sparse tiled
""")
VERBS = words("adjust blend encode estimate merge pack project refine rescale sample smooth weigh")
NOUNS = words("anchors batch bounds depth features grid normals points rays scores views voxels")
