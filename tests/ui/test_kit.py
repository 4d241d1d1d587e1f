import gc
import threading
import weakref

from ui.kit.caption import Caption, Piece


def test_a_caption_leaves_empty_lines_out_and_has_a_tooltip_only_when_cut(qapp):
    title = "受発注ポータル構築の <b>お見積り</b>"
    caption = Caption([Piece(title), Piece("", "small")], [Piece(" ", "small")], picture="mail")
    assert caption.texts == [title]
    assert caption.sizeHint().height() == Caption([Piece(title)]).sizeHint().height()
    for width, has_tip in ((caption.sizeHint().width(), False), (80, True)):
        caption.resize(width, 40)
        caption.grab()
        assert ("&lt;b&gt;お見積り" in caption.toolTip()) == has_tip


def test_garbage_is_collected_on_the_windows_thread_alone(newcomer):
    class Knot:
        def __init__(self):
            self.itself = self

    collected_on = set()

    def litter():
        weakref.finalize(Knot(), lambda: collected_on.add(threading.current_thread()))
        for _ in range(20 * gc.get_threshold()[0]):
            Knot()

    def has_collected():
        (thread := threading.Thread(target=litter)).start()
        thread.join()
        return collected_on

    newcomer.wait_until(has_collected)
    assert collected_on == {threading.main_thread()}
