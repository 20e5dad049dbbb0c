/**
 * The pure built-ins of the engines that we run, from pg_proc, information_schema.sql_functions, pragma_function_list
 * and duckdb_functions(), with those that other versions and the usual extensions add.
 */
import { combine, DATE_FIELDS, REGEXPS, SPATIAL } from './common.ts';

export const POSTGRESQL = `${SPATIAL} ${REGEXPS} abbrev acosd acosh age area
  ${combine('array', 'append cat dims fill length lower ndims position positions prepend remove replace reverse sample shuffle sort to_json to_string to_tsvector upper')}
  asind asinh atan2d atand atanh bit_count bit_length bool bound_box box bpchar broadcast btrim cardinality casefold
  cash_words cbrt center chr cidr circle clock_timestamp convert convert_from convert_to cosd cotd crc32 crc32c date
  date_add date_bin date_part date_subtract date_trunc datemultirange daterange decode diagonal diameter div encode
  enum_first enum_last enum_range erf erfc factorial family float4 float8 format gamma gcd gen_random_uuid
  generate_series generate_subscripts get_bit get_byte height host hostmask inet_merge inet_same_family initcap int2
  int4 int4multirange int4range int8 int8multirange int8range interval is_normalized isclosed isempty isfinite isopen
  ${combine(
    'json jsonb',
    `agg agg_strict array_elements array_elements_text array_length build_array build_object each
    each_text extract_path extract_path_text object object_agg object_keys populate_record populate_recordset
    strip_nulls to_record to_recordset to_tsvector typeof`,
  )}
  ${combine(
    'jsonb',
    `contains exists exists_all exists_any insert path_exists path_exists_tz path_match path_match_tz
    path_query path_query_array path_query_array_tz path_query_first path_query_first_tz path_query_tz pretty set set_lax`,
  )}
  justify_days justify_hours justify_interval lcm lgamma like_escape line lower_inc lower_inf lseg make_date
  make_interval make_time make_timestamp make_timestamptz masklen md5 min_scale money multirange netmask network
  normalize now npoints num_nonnulls num_nulls numeric nummultirange numnode numrange overlaps overlay parse_ident path
  pclose pg_collation_for pg_column_size pg_input_is_valid pg_size_bytes pg_size_pretty pg_typeof phraseto_tsquery
  plainto_tsquery point polygon popen pow querytree quote_ident quote_literal quote_nullable radius random random_normal
  range_agg range_intersect_agg range_merge regexp_match regexp_matches regexp_split_to_array regexp_split_to_table
  repeat row_to_json scale set_bit set_byte set_masklen setweight sha224 sha256 sha384 sha512 similar_escape
  similar_to_escape sind slope split_part starts_with statement_timestamp string_to_array string_to_table strip strpos
  tand text time timeofday timestamp timestamptz timetz timezone to_ascii to_bin to_char to_date to_hex to_json to_jsonb
  to_number to_oct to_timestamp to_tsquery to_tsvector transaction_timestamp trim_array trim_scale ts_delete ts_filter
  ts_headline ts_lexize ts_rank ts_rank_cd tsmultirange tsquery_phrase tsrange tstzmultirange tstzrange
  tsvector_to_array unistr unnest upper_inc upper_inf uuid_extract_timestamp uuid_extract_version uuidv4 uuidv7 varchar
  websearch_to_tsquery width width_bucket xml_is_well_formed xmlagg xmlcomment xmlexists xpath xpath_exists
  similarity word_similarity strict_word_similarity levenshtein soundex difference metaphone dmetaphone unaccent digest
  hmac uuid_generate_v4 time_bucket cosine_distance l2_distance inner_product earth_distance ll_to_earth
  akeys avals cube_distance each exist first hashtext hstore last locf nlevel skeys subpath svals time_bucket_gapfill`;

export const MYSQL = `${SPATIAL} ${REGEXPS} ${DATE_FIELDS} add_months adddate addtime aes_decrypt aes_encrypt bin
  bin_to_uuid bit_count bit_length char charset chr coercibility collation compress conv convert_tz crc32 crc32c curdate
  curtime date date_add date_format date_sub datediff dayname elt export_set extractvalue field find_in_set format
  format_bytes from_base64 from_days from_unixtime get_format hex if ifnull inet6_aton inet6_ntoa inet_aton inet_ntoa
  insert instr interval is_ipv4 is_ipv4_compat is_ipv4_mapped is_ipv6 is_uuid isnull
  ${combine(
    'json',
    `array array_append array_insert arrayagg compact contains contains_path depth detailed equals exists
    extract insert keys length loose merge merge_patch merge_preserve normalize object objectagg overlaps pretty query
    quote remove replace schema_valid search set storage_size type unquote valid value`,
  )}
  last_day lcase lengthb locate log2 make_set makedate maketime md5 microsecond mid monthname natural_sort_key now nvl
  nvl2 oct ord period_add period_diff point pow quote rand repeat sec_to_time sformat sha sha1 sha2 soundex space std
  str_to_date strcmp subdate substring_index subtime sysdate time time_format time_to_sec timediff timestamp
  timestampadd timestampdiff to_base64 to_char to_days to_seconds truncate ucase uncompress uncompressed_length unhex
  unix_timestamp utc_date utc_time utc_timestamp uuid uuid_to_bin weekday yearweek
  column_exists column_json decode_oracle mbrcontains mbrintersects mbrwithin random_bytes weight_string`;

export const SQLITE = `acosh asinh atanh bm25 char charindex date datetime difference format generate_series glob hex
  highlight if ifnull iif instr json jsonb
  ${combine('json jsonb', 'array each extract group_array group_object insert object patch remove replace set tree')}
  ${combine('json', 'array_length error_position pretty quote type valid')}
  julianday like likelihood likely log2 lower_quartile matchinfo offsets pow printf quote random randomblob regexp
  snippet soundex square stdev strftime time timediff total typeof unhex unicode unistr unixepoch unlikely
  upper_quartile uuid vector vector32 vector64 vector_distance_cos vector_distance_l2 vector_extract zeroblob`;

export const DUCKDB = `${SPATIAL} ${DATE_FIELDS} acosh add age aggregate ago apply approx_quantile approx_top_k arbitrary
  arg_max arg_max_null arg_min arg_min_null argmax argmin array
  ${combine(
    'array list',
    `aggr aggregate append apply cat concat contains cosine_distance cosine_similarity distance
    distinct dot_product extract filter grade_up has has_all has_any indexof inner_product intersect position prepend
    reduce resize reverse reverse_sort select slice sort transform unique value where zip`,
  )}
  ${combine('array', 'cross_product length pop_back pop_front push_back push_front to_json to_string')}
  ${combine(
    'list',
    `any_value approx_count_distinct avg bit_and bit_or bit_xor bool_and bool_or count element entropy
    first histogram kurtosis last mad max median min mode pack product sem skewness stddev_pop stddev_samp string_agg
    sum var_pop var_samp`,
  )}
  asinh atanh bar base64 bin bit_count bit_length bit_position bitstring bitstring_agg cardinality cbrt century chr
  columns contains count_star current_localtime current_localtimestamp damerau_levenshtein date date_add date_diff
  date_part date_sub date_trunc datediff datepart datesub datetrunc dayname days_in_month decade decode divide editdist3
  element_at encode ends_with entropy enum_code enum_first enum_last enum_range epoch epoch_ms epoch_ns epoch_us
  equi_width_bins era even factorial favg fdiv fill filter first flatten fmod format format_bytes from_base64
  from_binary from_hex from_json from_json_strict fsum gamma gcd gen_random_uuid generate_series generate_subscripts
  geomean geometric_mean get_bit get_current_time get_current_timestamp hamming hash hex histogram histogram_exact if
  ifnull instr isfinite isinf isnan isodow isoyear jaccard jaro_similarity jaro_winkler_similarity json
  ${combine(
    'json',
    `array array_length contains each exists extract extract_path extract_path_text extract_string
    group_array group_object group_structure insert keys merge_patch object pretty quote remove replace set strip_nulls
    structure transform transform_strict tree type valid value`,
  )}
  julian kahan_sum kurtosis kurtosis_pop last last_day lcase lcm len length_grapheme levenshtein lgamma list log2 mad
  make_date make_time make_timestamp make_timestamp_ms make_timestamp_ns make_timestamptz map
  ${combine('map', 'concat contains contains_entry contains_value entries extract extract_value from_entries keys values')}
  md5 md5_number mean microsecond millennium millisecond mismatches monthname multiply nanosecond nextafter
  nfc_normalize now ord parse_dirname parse_dirpath parse_filename parse_path pow prefix printf product quantile
  quantile_cont quantile_disc random range rank_dense reduce
  ${combine('regexp', 'escape extract extract_all full_match matches replace split_to_array split_to_table')}
  repeat reservoir_quantile round_even roundbankers row_to_json sem set_bit sha1 sha256 signbit skewness split
  split_part starts_with str_split str_split_regex strftime string_split string_split_regex string_to_array
  strip_accents strlen strpos strptime ${combine('struct', 'concat contains extract insert keys pack update values')}
  subtract suffix sumkahan time_bucket timezone timezone_hour timezone_minute
  ${combine(
    'to',
    `base base64 binary centuries days decades hex hours json microseconds millennia milliseconds minutes
    months quarters seconds timestamp weeks years`,
  )}
  today transaction_timestamp try try_strptime typeof ucase unbin unhex unicode union_extract union_tag union_value
  unnest url_decode url_encode uuid uuidv4 uuidv7 wavg weekday weighted_avg xor yearweek
  arg_max_nulls_last arg_min_nulls_last array_negative_inner_product binom error formatreadabledecimalsize
  formatreadablesize grade_up greatest_common_divisor least_common_multiple left_grapheme list_kurtosis_pop
  list_negative_inner_product md5_number_lower md5_number_upper pg_typeof right_grapheme struct_extract_at struct_has
  struct_position substring_grapheme uuid_extract_timestamp uuid_extract_version variant_extract variant_typeof`;
