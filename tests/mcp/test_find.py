from longear.mcp.tools import Tools


def test_find_gives_turns_near_misses_and_notes(indexed):
    def find(query):
        return tools.find(query, None, 0, lambda *_: None)

    tools = Tools(indexed)
    assert "do they make? Speaker 2: " in find("the honey harvest")
    assert "(near miss, score 0." in find('"trip across Norwich"')
    assert find("a scream").startswith("The built-in sound model cannot detect")
