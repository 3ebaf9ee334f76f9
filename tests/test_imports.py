import graphlib

import grimp


def test_no_module_imports_itself_by_way_of_others():
    """import-linter holds the layers; a cycle within one would pass it, as would one of types."""
    graph = grimp.build_graph("oov_vectors", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports) > 50
