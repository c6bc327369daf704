- rule:
    name: W001
    message: A line break shows in an element of class "words". Put {% joined %} around the element.
    flags: re.DOTALL
    patterns:
      - (?<!\{% joined %\}\s*)<(\w+)\s[^<>]*\bclass="[^"]*\bwords\b[^"]*"[^<>]*>(?:(?!</\1>)[^\n])*\n
