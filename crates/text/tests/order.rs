use ndrange_text::sort_by_key;

#[test]
fn it_sorts_as_the_standard_stable_sort_does() {
    let mut random = fastrand::Rng::with_seed(1);
    for count in 0..200 {
        let mut items = Vec::from_iter((0..count).map(|index| (random.u8(..20), index)));
        let mut expected = items.clone();
        expected.sort_by_key(|item| item.0);
        sort_by_key(&mut items, |item| item.0);
        assert_eq!(items, expected);
    }
}
