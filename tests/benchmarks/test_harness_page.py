from tests.benchmarks.measuring import medians
from tests.support.browser import chromium
from tests.support.harness import MessagesModel
from tests.support.harness_page import web_harness


def test_the_pages_load_time(new_app, compare):
    connected, plain = new_app("connected").start(), new_app("plain")
    connected.run("connect", "dsh")
    with (
        MessagesModel() as model,
        web_harness(connected, model) as ours,
        web_harness(plain, model) as theirs,
        chromium() as browser,
    ):

        def loading(address):
            page = browser.new_page(locale="zh-CN")
            page.goto(address)

            def load():
                page.reload()
                page.get_by_text("工作区", exact=True).wait_for()

            return load

        times = medians(loading(ours), loading(theirs), rounds=9)
    compare("The harness's page with the plugin / without", *times, 1.1)
