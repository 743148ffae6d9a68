"""What the tests of the pages share."""

AWKWARD = "=1+1 </script><script>document.title='run'</script> <img src=x> *a* [b](c) &amp; \\"


def scrolls_sideways(page, selector="html"):
    return page.locator(selector).evaluate("box => box.scrollWidth > box.clientWidth")
