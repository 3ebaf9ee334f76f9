import graphlib

import grimp


def test_no_module_imports_itself_by_way_of_others():
    """import-linter holds the layers; a cycle within one would pass it."""
    graph = grimp.build_graph("oov_vectors", cache_dir=None, exclude_type_checking_imports=True)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports) > 50
