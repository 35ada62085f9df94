import nbformat


def test_a_saved_widget_is_stored_as_its_picture(lab):
    name = lab.write("saved.ipynb", 'from labsupport import quiz\nquiz("balance")')
    with lab.open(name) as notebook:
        notebook.run_all()
        notebook.page.get_by_role("button", name="(c)", exact=True).wait_for()
        notebook.page.evaluate("() => window.jupyterapp.shell.currentWidget.context.save()")
    (output,) = nbformat.read(lab.folder / name, as_version=4).cells[0].outputs
    assert sorted(output.data) == ["text/html", "text/plain"]
