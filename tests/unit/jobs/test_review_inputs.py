from ciharness.jobs.review_inputs import unmarked_controls


def test_only_a_control_that_lacks_a_test_id_is_pointed_out():
    page = """<el-button :disabled="lines.length >= 50" data-testid="add">
        <button disabled={count > 9} onClick={() => { save() }} data-testid="save">
        <button onClick={() => count > 9}>
        <input data-testid={`row-${id}`} />
        <select>"""
    assert unmarked_controls(page) == [3, 5]
