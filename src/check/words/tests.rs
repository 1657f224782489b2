use super::*;

fn split(text: &str) -> String {
    let show = |token| match token {
        Token::Word(word) => format!("<{}>", word.text),
        Token::End => ";".into(),
        Token::TooDeep => "!".into(),
    };
    Words::new(text, Syntax::Script).map(show).collect()
}

#[test]
fn every_language_gives_the_same_words() {
    for (text, words) in [
        ("cc \\\r\n -a=$X 'b c' # no", "<cc><-a=$X><b c>"),
        ("x = [f'-a={n}', \"b\"]", "<x><=><-a={n}><b>"),
        ("{\"k\":[\"a\\\"b\"],\"l\":1}", "<k><a\"b>;<l><1>;"),
        (
            "set(A $<$<C:X>:-a;-b>\n ${B})\nc",
            "<set><A><C:X><-a><-b><${B}>;<c>",
        ),
        (
            "A=${A:-x} C:\\dir\\cc.exe ^\n-Wl,-a,b",
            "<A=x><C:\\dir\\cc.exe><-Wl,-a,b>",
        ),
        ("\x1b[1mcan't\x1b[0m find 'x'", "<cant><find><x>"),
    ] {
        assert_eq!(split(text), words, "{text}");
    }
}

#[test]
fn random_text_splits_into_words_that_lie_within_it() {
    let pieces: Vec<&str> =
        "\\|\"|'|$|{|}|(|)|[|]|<|>|,|:|;|#|=|-|^|`|\n|\r| |\x1b|a|f|é|–|${a:-|$<|//"
            .split('|')
            .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..24))
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect();
        for syntax in [Syntax::Script, Syntax::Plain] {
            for token in Words::new(&text, syntax) {
                if let Token::Word(word) = token {
                    assert!(
                        !word.span.is_empty() && word.text.len() <= text[word.span].len(),
                        "{text:?}"
                    );
                }
            }
        }
    }
}
