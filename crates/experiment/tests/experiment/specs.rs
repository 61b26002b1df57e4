//! Arguments as links and files hold them.

use ndrange_experiment::{Fill, Filling, Spec};

fn read(json: &str) -> Spec {
    serde_json::from_str(json).unwrap()
}

#[test]
fn every_form_of_an_argument_is_written_as_it_was_read() {
    for json in [
        r#"{}"#,
        r#"{"value":[1,2.5,"NaN"]}"#,
        r#"{"data":[1,"9007199254740993"]}"#,
        r#"{"bytes":[0,255]}"#,
        r#"{"length":8}"#,
        r#"{"fill":"index"}"#,
        r#"{"length":8,"fill":"random","seed":3}"#,
        r#"{"length":8,"fill":0.5,"seed":3}"#,
        r#"{"value":{"count":4},"length":64,"fill":0}"#,
        r#"{"value":{"count":4},"bytes":[1,2,3,4]}"#,
        r#"{"localBytes":256}"#,
        r#"{"image":{"width":4,"format":"r32float","fill":"shapes"}}"#,
        r#"{"sampler":"CLK_FILTER_LINEAR"}"#,
        r#"{"buffer":"next"}"#,
        r#"{"length":12,"file":"cat.png","layout":"rgbPlanes"}"#,
        r#"{"image":{"format":"rgba8unorm"},"file":"cat.png"}"#,
    ] {
        assert_eq!(serde_json::to_string(&read(json)).unwrap(), json);
    }
}

#[test]
fn the_fields_tell_which_case_an_argument_is() {
    let indices = Filling { length: Some(8), fill: Some(Fill::Index), seed: None };
    assert_eq!(read(r#"{"length": 8, "fill": "index"}"#), Spec::Filled(indices));
    assert_eq!(read(r#"{"length": 8, "data": [7]}"#), Spec::Data(vec![7.into()]));
    assert_eq!(read(r#"{"length": 8, "value": 7}"#).without_members(), &Spec::zeros(8));
}
