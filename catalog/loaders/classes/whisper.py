"""The languages that Whisper's class knows, by name and by code."""

_ONE_WORD = """
    af afrikaans albanian am amharic ar arabic armenian as assamese az azerbaijani ba bashkir
    basque be belarusian bengali bg bn bo bosnian br breton bs bulgarian burmese ca cantonese
    castilian catalan chinese croatian cs cy czech da danish de dutch el en english es estonian
    et eu fa faroese fi finnish flemish fo fr french galician georgian german gl greek gu
    gujarati ha haitian hausa haw hawaiian he hebrew hi hindi hr ht hu hungarian hy icelandic id
    indonesian is it italian ja japanese javanese jw ka kannada kazakh khmer kk km kn ko korean
    la lao latin latvian lb letzeburgesch lingala lithuanian ln lo lt luxembourgish lv
    macedonian malagasy malay malayalam maltese mandarin maori marathi mg mi mk ml mn moldavian
    moldovan mongolian mr ms mt my myanmar ne nepali nl nn no norwegian nynorsk oc occitan pa
    panjabi pashto persian pl polish portuguese ps pt punjabi pushto ro romanian ru russian sa
    sanskrit sd serbian shona si sindhi sinhala sinhalese sk sl slovak slovenian sn so somali
    spanish sq sr su sundanese sv sw swahili swedish ta tagalog tajik tamil tatar te telugu tg
    th thai tibetan tk tl tr tt turkish turkmen uk ukrainian ur urdu uz uzbek valencian vi
    vietnamese welsh yi yiddish yo yoruba yue zh
"""
LANGUAGES = frozenset([*_ONE_WORD.split(), "haitian creole"])
